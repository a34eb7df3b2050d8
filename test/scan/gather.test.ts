import { join } from 'node:path'
import { expect, it } from 'vitest'
import { UserError } from '@/lib/common/errors'
import { backend, code, edges, names, problems, read, scan, stack, states } from '../fleet/support'
import { MODULES, scanConfig, writeFleet } from '../support/fleet'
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
