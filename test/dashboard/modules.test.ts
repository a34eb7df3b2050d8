import { beforeAll, describe, expect, it } from 'vitest'
import { admissionAt, moduleReposOf, refRowsOf, usageOf } from '@/lib/dashboard/module-usage'
import { matchingStacks } from '@/lib/dashboard/stack-list'
import { adviceOn, pendingApply, usesOf } from '@/lib/dashboard/stack-modules'
import { costLines, summariseAdvice } from '@/lib/dashboard/tag-advice'
import { compareTags, defaultTags, summariseComparison } from '@/lib/dashboard/tag-comparison'
import { costsOf } from '@/lib/modules/tag-effect'
import { releaseFrom } from '@/lib/terraform/version'
import { tagTable } from '@/lib/upgrades/binary/tag-table'
import { MODULES, scanSample, stackNamed } from '../support/fleet'
import { assessStacks, requires } from '../support/readiness'

const VPC = 'git.example.com/modules/vpc'
const BALANCER = 'git.example.com/platform/load-balancer'
const TAGS = {
  'v1.0.0': { 'main.tf': requires('= 1.5.7') },
  'v1.1.0': { 'main.tf': requires('>= 1.5.7') },
  'v2.0.0': { 'main.tf': `${requires('>= 1.9.0')}variable "cidr" {}\n` },
  'v3.0.0-rc1': { 'README.md': 'Soon' },
}
const calling = (ref, more = {}) => ({
  version: '1.5.7',
  code: `module "vpc" {\n  source = "git::${MODULES}/vpc.git?ref=${ref}"\n}\n`,
  ...more,
})

let assessment, sample
beforeAll(async () => {
  const stacks = { a: calling('v1.0.0'), b: calling('v1.1.0'), stateless: calling('v1.0.0', { writtenBy: null }) }
  assessment = await assessStacks('1.9.8', stacks, { modules: { vpc: TAGS } })
  sample = (await scanSample()).assess('1.9.8')
})

describe('a module repo', () => {
  it('lists its tags from the newest, and takes no pre-release for the latest', () => {
    const usage = usageOf(assessment.view, VPC, null)
    expect(refRowsOf(usage).map(({ ref, stackCount }) => `${ref} ${stackCount}`)).toEqual([
      'v3.0.0-rc1 0',
      'v2.0.0 0',
      'v1.1.0 1',
      'v1.0.0 2',
    ])
    expect(defaultTags(usage)).toEqual({ from: 'v1.0.0', to: 'v2.0.0' })
  })

  it('says which versions each tag admits', () => {
    const usage = usageOf(assessment.view, VPC, null)
    const admitted = (tag) =>
      ['1.5.7', '1.9.8'].filter(
        (version) => admissionAt(assessment.view, usage, tag, releaseFrom(version)).admitting > 0,
      )
    expect(['v1.0.0', 'v1.1.0', 'v2.0.0'].map(admitted)).toEqual([['1.5.7'], ['1.5.7', '1.9.8'], ['1.9.8']])
  })

  it('opens exactly the stacks that it counts on each tag', () => {
    for (const usage of moduleReposOf(sample.view))
      for (const { ref, stackCount } of refRowsOf(usage))
        expect(matchingStacks(sample, { module: [`${usage.id}@${ref}`] })).toHaveLength(stackCount)
  })

  it('is not found under another name', () => {
    expect([usageOf(assessment.view, 'nope', null), usageOf(assessment.view, VPC, 'nope')]).toEqual([null, null])
  })
})

describe('the comparison of two tags', () => {
  const compare = (of, repo, from, to, everyConsumer = false) =>
    compareTags(of, { repo, module: null, from, to, everyConsumer })
  const outcomes = ({ consumers }) => consumers.map(({ facts, worst }) => `${facts.name} ${worst}`)

  it('shows what changes, and who must change for it', () => {
    const comparison = compare(assessment, VPC, 'v1.1.0', 'v2.0.0')
    expect(comparison.modules).toMatchObject([
      { constraints: { from: ['>= 1.5.7'], to: ['>= 1.9.0'] }, changes: [{ name: 'cidr' }] },
    ])
    expect(comparison.consumers[0].effects.map(({ label }) => label)).toEqual([
      'Does not allow this version',
      '1 breaking change',
    ])
    expect(summariseComparison(comparison, 'v2.0.0')).toBe('Of 1 consumer upgrading to v2.0.0, 1 needs changes.')
    expect(compare(assessment, VPC, 'v1.1.0', 'v2.0.0', true).consumers).toHaveLength(3)
  })

  it('never calls a jump clean for a stack whose state it has not seen', async () => {
    const tags = {
      'v1.0.0': { 'main.tf': 'resource "null_resource" "a" {}\n' },
      'v2.0.0': { 'main.tf': 'resource "null_resource" "b" {}\n' },
    }
    const blind = await assessStacks(
      '1.9.8',
      { app: calling('v1.0.0', { state: '{"version": 4, "terraform_version": "1.' }) },
      { modules: { vpc: tags } },
    )
    expect(outcomes(compare(blind, VPC, 'v1.0.0', 'v2.0.0'))).toEqual(['app unknown'])
    expect(pendingApply(blind.view, stackNamed(blind, 'app'))).toBeNull()
  })

  it('finds the jump that destroys with 1.2.5, and both ways around it', () => {
    const [consumer] = compare(sample, BALANCER, 'v1.0.0', 'v3.0.0').consumers
    expect(consumer.effects.map(({ using, outcome }) => `${using.version} ${outcome}`)).toEqual([
      '1.2.5 loses',
      '1.9.8 clean',
    ])
    expect(costsOf(consumer.effects).waysOut).toEqual([
      'Apply `v2.0.0` before `v3.0.0`.',
      'Or upgrade to 1.2.6 or later first.',
    ])
    expect(compare(sample, BALANCER, 'v1.0.0', 'v2.0.0').consumers.map(({ worst }) => worst)).toEqual(['clean'])
  })

  it('has no answer for a tag that does not exist', () => {
    expect(compare(assessment, VPC, 'v1.0.0', 'v9')).toBeNull()
  })
})

describe('tag advice', () => {
  it('offers a stack the nearest and the latest tag, and names those that bridge', () => {
    const stack = stackNamed(assessment, 'a')
    expect(adviceOn(assessment.view, stack, usesOf(stack)[0])).toMatchObject({
      admitsAlready: false,
      candidateTags: [
        { tag: 'v1.1.0', role: 'nearest' },
        { tag: 'v2.0.0', role: 'latest' },
      ],
      bridging: ['v1.1.0'],
    })
  })

  it('sums up backport or adopt', () => {
    const rows = tagTable(assessment)
    expect(summariseAdvice(rows, '1.9.8')).toBe(
      '1 tag blocks the upgrade of 2 stacks to 1.9.8: change the refs of 1 to a release that exists. Adopting the latest everywhere would bring 2 breaking changes.',
    )
    expect(costLines(rows[0].nearest)).toEqual([{ text: 'No side effects found', severity: 'none' }])
    expect(costLines({ ...rows[0].nearest, stacksUnsure: 1 })).toEqual([
      { text: 'Not fully known for 1 stack', severity: 'work' },
    ])
  })

  it('marks the objects that a merged bump puts at risk', () => {
    const { changes } = pendingApply(sample.view, stackNamed(sample, 'prod/load-balancer'))
    expect(changes).toContainEqual(
      expect.objectContaining({ address: 'module.balancer.aws_lb_listener_rule.app', outcome: 'at-risk' }),
    )
  })
})
