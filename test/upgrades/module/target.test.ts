import { join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { newestTagOf } from '@/lib/analysis'
import { latestAfter, usageOf } from '@/lib/dashboard/module-usage'
import { compareTags, defaultTags } from '@/lib/dashboard/tag-comparison'
import { graphOf } from '@/lib/graph/graph'
import { parseMigration } from '@/lib/planner/migration'
import { filterStacks, parseFilter } from '@/lib/reports/filter'
import { REPORT_FORMATS } from '@/lib/reports/formats'
import { renderReport } from '@/lib/reports/render'
import { migrationOf, parseTarget } from '@/lib/upgrades'
import { call, caller, resource, variable } from '../../modules/support'
import { patchScanned } from '../../reports/patching'
import { MODULES, scanConfig } from '../../support/fleet'
import { git } from '../../support/git'
import { scanStacks, verdictsOf } from '../../support/readiness'
import { startRegistry } from '../../support/registry-server'
import { at, outcomeOf, stepsOf, SVC, tagsOf } from './support'

it.each([
  ['github.com/Acme/vpc@v1.2.0', 'github.com/acme/vpc@v1.2.0'],
  ['github.com/acme/all//aws/vpc/@vpc/v1', 'github.com/acme/all//aws/vpc@vpc/v1'],
  ['github.com/acme/all//vpc@vpc@1.0.0', 'github.com/acme/all//vpc@vpc@1.0.0'],
  ['github.com/acme/all//.@latest', 'github.com/acme/all//.@latest'],
  ['git@github.com:acme/vpc.git@v1', 'github.com/acme/vpc@v1'],
  ['git::https://user:secret@git.example.com/a/b/c.git//d@v1', 'git.example.com/a/b/c//d@v1'],
  ['gitlab.com/acme/infra/modules/vpc@v1', 'gitlab.com/acme/infra/modules/vpc@v1'],
  ['git.example.com:8443/acme/vpc@v1', 'git.example.com/acme/vpc@v1'],
  ['acme/vpc/aws@5.0.0', 'registry.terraform.io/acme/vpc/aws@5.0.0'],
  ['app.example.com/acme/iam/aws//modules/role@latest', 'app.example.com/acme/iam/aws//modules/role@latest'],
])('reads module:%s', (written, text) => {
  expect(parseTarget(`module:${written}`).text).toBe(`module:${text}`)
  expect(parseTarget(`module:${text}`).text).toBe(`module:${text}`)
})

it.each(['', 'vpc@v1', 'github.com/acme/vpc', 'github.com/acme/vpc@', 'github.com/acme/vpc?ref=v1@v2'])(
  'refuses module:%s',
  (written) => {
    expect(() => parseTarget(`module:${written}`)).toThrow('Write it as module:HOST/ORG/REPO')
  },
)

describe('in a repo with one series', async () => {
  const svc = { ...tagsOf('', variable('a', 'default = 1'), ''), v3: {}, 'v4.0.0-rc.1': {} }
  const twice = caller({ ref: 'v3.0.0', code: call('v1.0.0', '', { name: 'old' }) })
  const stacks = {
    old: caller(),
    mid: caller({ ref: 'v2.0.0' }),
    ahead: caller({ ref: 'v3.0.0' }),
    branch: caller({ ref: 'releases' }),
    twice,
    other: '1.9.8',
  }
  const scanned = await scanStacks(stacks, { modules: { svc } })

  it('resolves latest and other spellings to the repo’s tag', () => {
    expect(['latest', '2.0.0'].map((tag) => scanned.assess(at(tag)).target.text)).toEqual([at('v3.0.0'), at('v2.0.0')])
  })

  it('names what is wrong with a tag or a module that the fleet lacks', () => {
    expect(() => scanned.assess(at('v9.0.0'))).toThrow('has no tag v9.0.0. The latest is v3.0.0')
    expect(() => scanned.assess(at('latest', 'nope'))).toThrow('has no module in nope')
    expect(() => scanned.assess('module:git.example.com/other/svc@v1.0.0')).toThrow(`Similar ones: ${SVC}`)
  })

  it('judges each stack by its oldest call, and takes no call back', () => {
    const assessment = scanned.assess(at('v2.0.0'))
    expect(verdictsOf(assessment)).toEqual({
      ahead: 'done',
      branch: 'unverified',
      mid: 'done',
      old: 'ready',
      twice: 'ready',
    })
    expect(outcomeOf(assessment, 'twice').current).toBe('v1.0.0')
    expect(stepsOf(assessment).at(-1)).toMatchObject({
      from: 'v1.0.0',
      to: 'v2.0.0',
      actions: [{ address: 'module.old' }],
    })
  })

  it('colours the graph by tag, and writes every report and a saved migration', async () => {
    const assessment = scanned.assess(at('latest'))
    const migration = parseMigration('plan.json', JSON.stringify(migrationOf(assessment, 'Modules', new Date())))
    expect(graphOf(assessment).releases).toEqual(['releases', 'v1.0.0', 'v2.0.0', 'v3.0.0'])
    for (const format of REPORT_FORMATS)
      expect((await renderReport(format, { assessment, migration })).body, format).not.toMatch(/undefined|NaN/)
    const report = JSON.parse((await renderReport('json', { assessment })).body)
    expect(report.stacks.find(({ name }) => name === 'mid')).toMatchObject({ current: 'v2.0.0', version: '1.3.9' })
  })

  it.each([
    ['v2.0.0', ['mid']],
    ['1', ['old', 'twice']],
    ['< 3.0', ['mid', 'old', 'twice']],
    ['releases', ['branch']],
  ])('filters by the version %s', (version, names) => {
    const assessment = scanned.assess(at('latest'))
    const filter = parseFilter(new URLSearchParams({ version }), assessment.target.text)
    expect(filterStacks(assessment, filter).map(({ facts }) => facts.name)).toEqual(names)
  })
})

describe('in a repo with a series for each module', async () => {
  const svc = {
    'app/v1.0.0': { 'app/main.tf': resource('a'), 'vpc/main.tf': '# 1', 'dns/main.tf': '# 1' },
    'vpc/v1.0.0': {},
    'names-v1.0.0': {},
    'vpc/v1.1.0': { 'vpc/main.tf': '# 2' },
    'names-v1.1.0': { 'dns/main.tf': '# 2' },
    'app/v2.0.0': { 'app/main.tf': resource('b') },
  }
  const stack = (subdir, ref) => ({ version: '1.9.8', code: call(ref, '', { subdir }) })
  const stacks = { app: stack('app', 'app/v1.0.0'), vpc: stack('vpc', 'vpc/v1.0.0'), dns: stack('dns', 'names-v1.0.0') }
  const scanned = await scanStacks(stacks, { modules: { svc } })
  const assessment = scanned.assess('1.9.8')

  it('takes latest for that module’s, by the folder’s name or by the tags in use', () => {
    const latest = ['app/v2.0.0', 'vpc/v1.1.0', 'names-v1.1.0']
    expect(['app', 'vpc', 'dns'].map((subdir) => newestTagOf(assessment.view, SVC, subdir))).toEqual(latest)
    expect(['app', 'vpc', 'dns'].map((subdir) => scanned.assess(at('latest', subdir)).target.version)).toEqual(latest)
    expect(scanned.assess(at('v1.1.0', 'vpc')).target.version).toBe('vpc/v1.1.0')
  })

  it('lets the tag choose the module, and refuses another module’s tag', () => {
    expect(verdictsOf(scanned.assess(at('vpc/v1.1.0')))).toEqual({ vpc: 'ready' })
    expect(() => scanned.assess(at('vpc/v1.1.0', 'app'))).toThrow('whose latest is app/v2.0.0')
    expect(() => scanned.assess(at('latest'))).toThrow('Name the folder of one')
  })

  it('compares a tag with its own module’s latest on the pages', () => {
    const usage = usageOf(assessment.view, SVC, null)
    expect([defaultTags(usage), latestAfter(usage, 'vpc/v1.0.0')]).toEqual([
      { from: 'app/v1.0.0', to: 'app/v2.0.0' },
      'vpc/v1.1.0',
    ])
    const compare = (to) =>
      compareTags(assessment, { repo: SVC, module: null, from: 'app/v1.0.0', to, everyConsumer: true })
    expect(compare('app/v2.0.0')).toMatchObject({
      modules: [{ module: 'app', changes: [{ kind: 'removed-resource', name: 'null_resource.a' }] }],
      consumers: [{ facts: { name: 'app' } }],
    })
    expect(compare('vpc/v1.1.0').consumers[0]).toMatchObject({ facts: { name: 'app' }, worst: 'missing' })
  })

  it('filters by a tag of a series', () => {
    const filter = parseFilter(new URLSearchParams({ version: 'vpc/v1.0' }))
    expect(filterStacks(scanned.assess(at('latest', 'vpc')), filter)).toHaveLength(1)
  })
})

it('judges and patches the versions of a registry module', async () => {
  const versions = Object.fromEntries(
    ['1.0.0', '1.1.0', '2.0.0'].map((name) => [name, `git::${MODULES}/svc.git?ref=v${name}`]),
  )
  const registry = await startRegistry({ 'acme/svc/aws': versions })
  onTestFinished(() => registry.stop())
  const config = `modules:\n  mirrors: { "${MODULES}/": modules/ }\n  registries: { registry.example.com: "${registry.url}" }`
  const stack = (version, inputs = '') => ({
    version: '1.9.8',
    code: `module "x" {\n  source  = "registry.example.com/acme/svc/aws"\n  version = "${version}"\n${inputs}\n}\n`,
  })
  const sized = (value) => ({ 'main.tf': variable('size', `default = ${value}`) })
  const svc = { 'v1.0.0': sized(1), 'v1.1.0': sized(1), 'v2.0.0': sized(2) }
  const stacks = { exact: stack('1.0.0', 'size = 1'), range: stack('~> 1.0'), open: stack('>= 1.0') }
  const scanned = await scanStacks(stacks, { modules: { svc }, config })
  const target = 'module:registry.example.com/acme/svc/aws@latest'

  expect(scanned.assess(target).stacks.map(({ current, verdict }) => [current, verdict])).toEqual([
    ['1.0.0', 'ready'],
    ['2.0.0', 'done'],
    ['1.1.0', 'needs-work'],
  ])
  const { touched, read } = await patchScanned(scanned, { target })
  expect([touched, read('exact/main.tf')]).toEqual([['M exact/main.tf'], expect.stringContaining('version = "2.0.0"')])
})

it('takes the last tag that has the module for its latest, and says so', async () => {
  const app = { version: '1.9.8', code: call('v1.0.0', '', { subdir: 'old' }) }
  const { root } = await scanStacks(
    { app },
    { modules: { svc: { 'v1.0.0': { 'old/main.tf': '# 1', 'main.tf': '# 1' } } } },
  )
  const removal =
    'commit refs/tags/v2.0.0\ncommitter a <a@example.com> 1700000000 +0000\ndata 0\nfrom refs/tags/v1.0.0\nD old\n'
  git(join(root, 'modules/svc.git'), ['fast-import', '--quiet'], removal)
  const { target, notices } = (await scanConfig(join(root, 'tfleet.yaml'))).assess(at('latest', 'old'))
  expect([target.version, notices[0]]).toEqual(['v1.0.0', expect.stringContaining('The repo is at v2.0.0')])
})

it('doubts the callers of a module that could not be read', async () => {
  const scanned = await scanStacks({ app: caller(), new: caller({ ref: 'v2.0.0' }) })
  expect(verdictsOf(scanned.assess(at('v2.0.0')))).toEqual({ app: 'unverified', new: 'unverified' })
  expect(() => scanned.assess(at('latest'))).toThrow('its latest tag is not known')
})
