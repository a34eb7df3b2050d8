import { describe, expect, it } from 'vitest'
import { newestProviderVersion } from '@/lib/analysis'
import { parseMigration } from '@/lib/planner/migration'
import { REPORT_FORMATS } from '@/lib/reports/formats'
import { renderReport } from '@/lib/reports/render'
import { planFor } from '@/lib/upgrades/assess'
import { parseTarget } from '@/lib/upgrades/kinds'
import { migrationOf, progressOf } from '@/lib/upgrades/migrations'
import { callOf, EIP, lock, lockedAt, lockEntry, needs, NEW_EIP } from '../../support/providers'
import { assessStacks, scanStacks, unplannedOf, verdictsOf, wavesOf } from '../../support/readiness'

describe('the text of a target', () => {
  it.each([
    ['aws@6', 'provider:hashicorp/aws@6'],
    ['provider:HashiCorp/AWS@v6.46.0', 'provider:hashicorp/aws@6.46.0'],
    ['provider:registry.terraform.io/hashicorp/aws@latest', 'provider:hashicorp/aws@latest'],
    ['integrations/github@6.2', 'provider:integrations/github@6.2'],
    ['tf.example.com:8443/acme/zone@1.0.0-rc1', 'provider:tf.example.com:8443/acme/zone@1.0.0-rc1'],
  ])('%s is %s', (written, text) => {
    expect([parseTarget(written).text, parseTarget(text).text]).toEqual([text, text])
  })

  it.each([
    'provider:aws',
    'aws@',
    '@6',
    'aws@six',
    'aws@6.1.2.3',
    'aws@~> 6',
    'provider:a/b/c/d@6',
    'a b@6',
    'aws@6@7',
  ])('%j is refused with an example', (written) =>
    expect(() => parseTarget(written)).toThrow('provider:hashicorp/aws@6'),
  )

  it('stands for the newest version that the schemas and lock files know', async () => {
    const { assess } = await scanStacks({
      a: lockedAt('5.31.2'),
      b: lockedAt('random@3.6.0'),
      c: lockedAt('random@4.0.0-beta1'),
    })
    const targets = ['aws@latest', 'aws@5', 'aws@5.31', 'aws@5.1', 'aws@9', 'random@latest']
    expect(targets.map((target) => assess(target).target.version)).toEqual([
      '6.46.0',
      '5.100.0',
      '5.31.2',
      '5.1.0',
      '9.0.0',
      '3.6.0',
    ])
    expect(() => assess('acme/zone@latest')).toThrow('The newest version of acme/zone is not known')
    const { view } = assess('1.9.8')
    expect(['hashicorp/random', 'acme/zone'].map((source) => newestProviderVersion(view, source))).toEqual([
      '3.6.0',
      null,
    ])
  })
})

it('takes the current version from the lock entry of the stack’s own registry, else from its constraints', async () => {
  const both = {
    '.terraform.lock.hcl': lockEntry('5.1.0') + lockEntry('5.2.0', 'hashicorp/aws', 'registry.opentofu.org'),
  }
  const code = needs('~> 5.0')
  const assessment = await assessStacks('aws@6', {
    terraform: { version: '1.9.8', code, files: both },
    tofu: { version: 'tofu-1.9.1', code, files: both },
    switched: { version: 'tofu-1.9.1', code, files: lock('5.1.0') },
    spelled: { version: 'tofu-1.9.1', code: needs('~> 5.0', 'registry.terraform.io/hashicorp/aws'), files: both },
    exact: { version: '1.9.8', code: needs('= 4.67.0') },
    open: { version: '1.9.8', code: NEW_EIP },
  })
  const { stacks } = JSON.parse((await renderReport('json', { assessment })).body)
  expect(
    Object.fromEntries(stacks.map(({ name, current, providers }) => [name, [current, providers[0].locked]])),
  ).toEqual({
    terraform: ['5.1.0', '5.1.0'],
    tofu: ['5.2.0', '5.2.0'],
    switched: ['5.0.0', null],
    spelled: ['5.1.0', '5.1.0'],
    exact: ['4.67.0', null],
    open: [null, null],
  })
  expect(stacks.find(({ name }) => name === 'terraform')).toMatchObject({
    version: '1.9.8',
    providers: [{ source: 'hashicorp/aws', constraints: ['~> 5.0'] }],
  })
})

it('judges the stacks that use the provider or may use it, and no others', async () => {
  const assessment = await assessStacks('aws@6.46.0', {
    behind: lockedAt('6.10.0'),
    there: lockedAt('6.46.0'),
    past: lockedAt('6.50.0'),
    follows: { version: '1.9.8', code: needs('~> 6.0') },
    floats: { version: '1.9.8', code: needs('>= 4.0') },
    other: lockedAt('random@3.6.0'),
    unread: { version: '1.9.8', code: callOf('gone', 'v1.0.0') },
    'bad-lock': lockedAt('5.100.0', '', { '.terraform.lock.hcl': '<<<<<<< ours\n' }),
  })
  expect(verdictsOf(assessment)).toEqual({
    behind: 'ready',
    there: 'done',
    past: 'done',
    follows: 'done',
    floats: 'ready',
    unread: 'unverified',
    'bad-lock': 'unverified',
  })
  expect(unplannedOf(assessment)).toEqual({ unread: expect.stringContaining('not known whether it uses') })
})

const modules = {
  vpc: { 'v1.0.0': { 'main.tf': needs('~> 5.0') }, 'v2.0.0': { 'main.tf': needs('>= 6.0') } },
  stuck: { 'v1.0.0': { 'main.tf': needs('~> 5.0') } },
}
const FLEET = {
  plain: lockedAt('5.100.0'),
  edits: lockedAt('5.100.0', EIP),
  calls: lockedAt('5.100.0', callOf('vpc', 'v1.0.0')),
  stuck: lockedAt('5.100.0', callOf('stuck', 'v1.0.0')),
}

it('plans each stack’s changes, and leaves out one that no tag can free', async () => {
  const assessment = await assessStacks('aws@6', FLEET, { modules })
  const plan = planFor(assessment)
  expect(plan.target).toBe('provider:hashicorp/aws@6.46.0')
  expect(wavesOf(assessment)).toEqual([['calls 6.46.0', 'edits 6.46.0', 'plain 6.46.0']])
  expect(plan.waves[0].steps.map(({ from, actions }) => [from, ...actions.map(({ kind }) => kind)])).toEqual([
    ['5.100.0', 'module', 'provider-constraint', 'provider-lock'],
    ['5.100.0', 'code', 'provider-constraint', 'provider-lock'],
    ['5.100.0', 'provider-constraint', 'provider-lock'],
  ])
  expect(unplannedOf(assessment)).toEqual({ stuck: expect.stringContaining('`modules/stuck` at `v1.0.0`') })
})

it('goes through every report as a saved migration, which ticks itself off', async () => {
  const assessment = await assessStacks('aws@6', FLEET, { modules })
  const migration = parseMigration('plan.json', JSON.stringify(migrationOf(assessment, 'AWS 6', new Date())))
  expect(migration.plan).toEqual(planFor(assessment))
  for (const format of REPORT_FORMATS)
    expect((await renderReport(format, { assessment, migration })).body, format).not.toContain('undefined')
  const stepsIn = (view) =>
    progressOf(migration, view).waves[0].steps.map(({ isDone, warnings }) => [isDone, warnings.length])
  expect(stepsIn(assessment.view)).toEqual([
    [false, 0],
    [false, 0],
    [false, 0],
  ])

  const later = {
    calls: lockedAt('5.100.0', callOf('vpc', 'v1.0.0') + 'resource "aws_simpledb_domain" "a" {\n  name = "a"\n}\n'),
    edits: lockedAt('6.46.0', EIP),
    plain: lockedAt('6.46.0'),
    added: lockedAt('5.100.0'),
  }
  const { view } = await assessStacks('aws@6', later, { modules })
  expect(stepsIn(view)).toEqual([
    [false, 1],
    [false, 0],
    [true, 0],
  ])
  expect(progressOf(migration, view).newStacks.map((id) => view.nameOf(id))).toEqual(['added'])
})
