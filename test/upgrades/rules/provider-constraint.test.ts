import { expect, it } from 'vitest'
import { rankFixes } from '@/lib/upgrades/ranked-fixes'
import { MODULES } from '../../support/fleet'
import { callOf, EIP, lock, lockedAt, needs, NEW_EIP, stateHolding, summaries } from '../../support/providers'
import { assessStacks, findingsOf, requires, verdictsOf } from '../../support/readiness'

const at = (constraint: string, code = '') => ({ 'versions.tf': needs(constraint), 'main.tf': code })
const calling = (...call: Parameters<typeof callOf>) => lockedAt('5.100.0', callOf(...call))
const remedyWith = async (tags: object, app = calling('vpc', 'v1.0.0')) =>
  findingsOf(await assessStacks('aws@6', { app }, { modules: { vpc: tags } }), 'app', 'provider-constraint')[0].remedy

it('takes the stack’s own constraint for its pin, and any other for a blocker', async () => {
  const assessment = await assessStacks(
    'aws@6',
    {
      own: lockedAt('5.100.0'),
      local: lockedAt('5.100.0', 'module "a" {\n  source = "../shared"\n}\n'),
      remote: calling('vpc', 'v1.0.0'),
    },
    { files: { 'shared/versions.tf': needs('~> 5') }, modules: { vpc: { 'v1.0.0': at('< 6.0') } } },
  )
  expect(verdictsOf(assessment)).toEqual({ own: 'ready', local: 'needs-work', remote: 'needs-work' })
  expect(['local', 'remote'].map((name) => summaries(findingsOf(assessment, name, 'provider-constraint')))).toEqual([
    ['blocker shared/versions.tf:3'],
    ['blocker versions.tf:3 remote/main.tf:1'],
  ])
})

it('names the nearest tag that admits the target, and passes over a pre-release', async () => {
  const tags = {
    'v1.0.0': at('~> 5.0'),
    'v1.1.0': at('~> 5.1'),
    'v2.0.0-rc1': at('>= 6'),
    'v2.0.0': at('>= 6.0'),
    'v3.0.0': at('>= 6.1'),
  }
  expect(await remedyWith(tags)).toBe('Use `v2.0.0`, the nearest tag that allows 6.46.0.')
})

it('goes on to a tag whose code the provider accepts', async () => {
  const tags = { 'v1.0.0': at('~> 5.0', EIP), 'v1.1.0': at('>= 5.0', EIP), 'v2.0.0': at('>= 5.0', NEW_EIP) }
  expect(await remedyWith(tags)).toMatch(/^Use `v2.0.0`.* `v1.1.0` is the first to allow 6.46.0, but/)
})

it('says so when the tag needs another binary, or when there is none', async () => {
  expect(await remedyWith({ 'v1.0.0': at('~> 5.0'), 'v2.0.0': at('>= 6.0', requires('>= 1.11')) })).toContain(
    'upgrade the binary first',
  )
  expect(await remedyWith({ 'v1.0.0': at('~> 5.0') })).toMatch(/^No later tag .* Release one/)
})

it('names the tag of the outer module for a constraint in one that it calls', async () => {
  const modules = {
    inner: { 'v1.0.0': at('~> 5.0'), 'v2.0.0': at('~> 6.0') },
    outer: { 'v7.0.0': { 'main.tf': callOf('inner', 'v1.0.0') }, 'v8.0.0': { 'main.tf': callOf('inner', 'v2.0.0') } },
  }
  const assessment = await assessStacks('aws@6', { app: calling('outer', 'v7.0.0') }, { modules })
  expect(findingsOf(assessment, 'app', 'provider-constraint')).toMatchObject([
    {
      remedy: expect.stringMatching(/^Use `v8.0.0`/),
      evidence: [{ repo: 'git.example.com/modules/inner' }, { repo: 'live' }],
    },
  ])
})

it('says what the jump costs, and does not count the new provider as a cost', async () => {
  const app = { ...calling('vpc', 'v1.0.0'), state: stateHolding(['module.vpc.aws_eip.nat']) }
  const costOf = async (code: string) => {
    const modules = { vpc: { 'v1.0.0': at('~> 5.0', NEW_EIP), 'v2.0.0': at('>= 6.0', code) } }
    const assessment = await assessStacks('aws@6', { app }, { modules })
    return [
      ...findingsOf(assessment, 'app', 'provider-constraint').map((f) => f.remedy),
      ...findingsOf(assessment, 'app', 'tag-jump').map((f) => f.message),
    ]
  }
  expect(await costOf(NEW_EIP)).toEqual(['Use `v2.0.0`, the nearest tag that allows 6.46.0.'])
  expect(await costOf('variable "zone" {}\n')).toEqual([
    expect.stringContaining('can destroy 1 object'),
    expect.stringMatching(/would destroy 1 object: `module.vpc.aws_eip.nat`.*`zone` is a new required variable/),
  ])
})

it('ranks modules, at all of their tags, by the stacks that they hold back', async () => {
  const tags = { 'v1.0.0': at('~> 5.0'), 'v1.1.0': at('~> 5.1') }
  const stacks = { a: calling('vpc', 'v1.0.0'), b: calling('vpc', 'v1.1.0'), c: calling('db', 'v1.0.0') }
  const { stacks: assessed } = await assessStacks('aws@6', stacks, { modules: { db: tags, vpc: tags } })
  expect(rankFixes(assessed).map(({ title, helps }) => [title.split('`')[1], helps.length])).toEqual([
    ['git.example.com/modules/vpc', 2],
    ['git.example.com/modules/db', 1],
  ])
})

it('lets a generated override file replace the constraint of a unit’s source, and knows when it cannot read one', async () => {
  const unit = (generated: string) => {
    const generate = `generate "a" {\n  path = "versions_override.tf"\n  if_exists = "overwrite"\n  contents = <<EOF\n${generated}EOF\n}\n`
    const source = `terraform {\n  source = "git::${MODULES}/vpc.git?ref=v1.0.0"\n}\n`
    return { version: '1.9.8', files: { ...lock('5.100.0'), 'terragrunt.hcl': source + generate } }
  }
  const stacks = { kept: unit('\n'), replaced: unit(needs('~> 5.0')), unknown: unit(needs('${run_cmd("echo")}')) }
  const assessment = await assessStacks('aws@6', stacks, { modules: { vpc: { 'v1.0.0': at('~> 5.0') } } })
  expect(verdictsOf(assessment)).toEqual({ kept: 'needs-work', replaced: 'ready', unknown: 'unverified' })
  expect(summaries(findingsOf(assessment, 'unknown', 'provider-constraint'))).toEqual(['gap unknown/terragrunt.hcl:4'])
})
