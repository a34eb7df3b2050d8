import { join } from 'node:path'
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { UserError } from '@/lib/common/errors'
import { backend, code, edges, names, problems, read, scan, stack, states } from '../fleet/support'
import { useEnvironment } from '../sources/settings'
import { MODULES, scanConfig, writeFleet } from '../support/fleet'
import { startS3Stub } from '../support/s3-stub'
import { writeFiles } from '../support/temporary'

const call = (source: string) => `module "a" {\n  source = "${source}"\n}\n`

it('links stacks across repos, and tells namesakes apart', async () => {
  const file = writeFleet({ files: { 'app/main.tf': backend('a') + read('b', '"b"') }, config: 'repos: [live, other]' })
  writeFiles(join(file, '../other'), { 'app/main.tf': backend('b') })
  expect(edges((await scanConfig(file)).fleet)).toEqual(['live/app -> other/app'])
})

it.each([
  ['repo', 'repos: [none]'],
  ['bucket copy', 'states: [a=none]'],
  ['module repo', 'modules: { offline: true, repos: [./none] }'],
])('refuses a named %s that cannot be read', async (_, config) => {
  const scanning = scanConfig(writeFleet({ config }))
  await expect(scanning).rejects.toBeInstanceOf(UserError)
  await expect(scanning).rejects.toThrow('none')
})

describe('a source that gives nothing', () => {
  afterEach(() => void vi.unstubAllEnvs())
  const files = { 'app/main.tf': backend('app.tfstate'), 'new/main.tf': backend('new.tfstate') }

  async function scanStub(entry: object, isDenied: (key: string) => boolean = () => false) {
    const s3 = await startS3Stub({
      ...(states('app.tfstate', 'dns.tfstate') as Record<string, string>),
      'a.txt': 'notes',
    })
    onTestFinished(async () => void (await s3.stop()))
    useEnvironment(s3.env)
    s3.fault = ({ kind, key }) => kind === 'get' && isDenied(key) && { status: 403, code: 'AccessDenied' }
    return scan(files, { config: `states: ${JSON.stringify([{ source: 's3://states', ...entry }])}` })
  }

  it.each([
    ['a mistyped prefix', { source: 's3://states/prdo/' }],
    ['a mistyped include', { include: ['*.tfstat'] }],
    ['an exclude that leaves only other files', { exclude: ['*.tfstate'] }],
  ])('has failed: %s', async (_, entry) => {
    const fleet = await scanStub(entry)
    expect(fleet.sources[0]).toMatchObject({ readAt: null, error: expect.stringContaining('holds no state') })
    expect(fleet.stacks.map(({ missingState }) => missingState)).toEqual(['not-scanned', 'not-scanned'])
  })

  it('has failed: a folder with only a placeholder', async () => {
    const fleet = await scan(files, { states: { '.keep': '' } })
    expect(fleet.sources[0]).toMatchObject({ readAt: null, error: expect.stringContaining('holds no state') })
    expect(stack(fleet, 'app').missingState).toBe('not-scanned')
  })

  it.each([
    ['every object', () => true],
    ['every state', (key: string) => key.endsWith('.tfstate')],
  ])('has failed: %s is denied', async (_, isDenied) => {
    const fleet = await scanStub({}, isDenied)
    expect(fleet.sources[0]).toMatchObject({ readAt: null, error: expect.stringMatching(/denied.*s3:GetObject/) })
    expect(stack(fleet, 'app').state?.fault?.reason).toBe('forbidden')
    expect(stack(fleet, 'new').missingState).toBe('not-scanned')
  })

  it('is not a bucket that denies only some states', async () => {
    const fleet = await scanStub({}, (key) => key === 'app.tfstate')
    expect(fleet.sources.map(({ error }) => error)).toEqual([null, null])
    expect(stack(fleet, 'new').missingState).toBe('absent')
  })

  it('has failed: a repo with no stack', async () => {
    const { sources } = await scan({ 'modules/vpc/main.tf': '' })
    expect(sources).toMatchObject([{ readAt: null, error: expect.stringContaining('No stack was found in live') }])
  })

  it('names the code that has no backend block, in a repo with no stack', async () => {
    const { sources } = await scan({ 'main.tf': 'locals {}', 'dns/main.tf': '', 'modules/vpc/main.tf': '' })
    expect(sources[0].error).toMatch(/The code in its top folder and `dns` has no backend block.*give `backend`/)
  })
})

it('lets one bad object cost only itself', async () => {
  const objects = { ...states('good.tfstate'), 'cut.tfstate': '{"version": 4, "terraform_', 'notes.txt': 'not a state' }
  const fleet = await scan({}, { states: objects })
  expect(names(fleet)).toEqual(['cut', 'good'])
  expect(stack(fleet, 'good').state?.summary?.writtenBy).toBe('1.5.7')
  expect(problems(fleet, 'unreadable-state')).toEqual([expect.stringContaining('s3://states/cut.tfstate')])
})

it('makes one module repo of every spelling, with all its tags', async () => {
  const spellings = [
    `git::${MODULES}/vpc.git?ref=v1.0.0`,
    'git@git.example.com:modules/vpc.git?ref=v1.1.0',
    'git::ssh://git@git.example.com:2222/Modules/vpc//?depth=1&ref=v1.0.0',
  ]
  const fleet = await scan(
    Object.fromEntries(spellings.map((source, index) => [`s${index}/main.tf`, backend(`s${index}`) + call(source)])),
    { modules: { vpc: { 'v1.0.0': { 'main.tf': '' }, 'v1.1.0': { 'a.tf': '' }, 'v2.0.0': { 'b.tf': '' } } } },
  )
  expect(problems(fleet, 'unread-module')).toEqual([])
  expect(fleet.moduleRepos.map(({ id, tags }) => [id, tags.map(({ name }) => name)])).toEqual([
    ['git.example.com/modules/vpc', ['v1.0.0', 'v1.1.0', 'v2.0.0']],
  ])
})

it('catalogues a configured module repo that no stack uses', async () => {
  const { fleet } = await scanConfig(
    writeFleet({
      modules: { all: { v1: { 'vpc/main.tf': '', 'examples/a/main.tf': '' } } },
      config: 'modules: { offline: true, repos: [./modules/all.git] }',
    }),
  )
  expect(fleet.moduleRepos.flatMap(({ tags }) => tags.map(({ outlines }) => Object.keys(outlines)))).toEqual([['vpc']])
})

it('takes owners from the last line of CODEOWNERS that matches', async () => {
  const fleet = await scan({
    '.github/CODEOWNERS': '* @platform\n/prod/ @sre @security # both\n',
    'prod/app/main.tf': backend('a'),
    'dev/prod/main.tf': backend('b'),
  })
  expect(code(fleet, 'prod/app').owners).toEqual(['@sre', '@security'])
  expect(code(fleet, 'dev/prod').owners).toEqual(['@platform'])
})
