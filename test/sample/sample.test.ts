import { describe, expect, it } from 'vitest'
import { exactPins } from '@/lib/modules/exact-pins'
import { warningsOf } from '@/lib/modules/tag-jump'
import { writeSample } from '@/lib/sample/write-sample'
import { planFor } from '@/lib/upgrades/assess'
import { tagTable } from '@/lib/upgrades/binary/tag-table'
import { rankFixes } from '@/lib/upgrades/ranked-fixes'
import { jumpTo } from '../modules/support'
import { scanSample, stackNamed } from '../support/fleet'
import { findingsOf, verdictsOf } from '../support/readiness'
import { temporaryDirectory } from '../support/temporary'

const assessSample = async () => (await scanSample()).assess('1.9.8')

it('has 75 stacks, with every verdict among them', async () => {
  const verdicts = Object.values(verdictsOf(await assessSample()))
  expect(verdicts).toHaveLength(75)
  expect(new Set(verdicts)).toEqual(new Set(['blocked', 'needs-work', 'unverified', 'ready', 'done']))
})

it('is written once', () => {
  const parent = temporaryDirectory()
  expect(writeSample(parent)).toBe(writeSample(parent))
})

it('has an old fleet that an exact pin holds, with tags to backport and tags to leave', async () => {
  const assessment = await assessSample()
  expect(exactPins(assessment.view).map(({ version, stacks }) => [version, stacks.length])).toEqual([['0.12.17', 30]])
  expect(new Set(tagTable(assessment).map(({ advice }) => advice))).toEqual(new Set(['backport', 'change-refs']))
  expect(planFor(assessment).releases.map(({ from }) => from)).toEqual(['v0.5.1'])
})

it('has an upgrade that breaks a reader on 1.5.6 and a partner', async () => {
  const assessment = await assessSample()
  const related = findingsOf(assessment, 'prod/network', 'reader-breaks').flatMap((finding) => finding.related)
  expect(stackNamed(assessment, 'prod/network').verdict).toBe('blocked')
  expect(related).toEqual(expect.arrayContaining(['prod/kubernetes', 'Payments provider']))
})

describe('has a load balancer on 1.2.5', () => {
  const LISTENER_RULE = 'module.balancer.aws_lb_listener_rule.app'

  it('whose listener rule is at risk from tag 1 to tag 3', async () => {
    const jump = jumpTo(await scanSample(), 'v3.0.0', '1.2.5', 'staging/load-balancer')
    expect(jump).toMatchObject({ from: 'v1.0.0', atRisk: expect.arrayContaining([LISTENER_RULE]), via: ['v2.0.0'] })
  })

  it.each([
    ['v1.0.0', 'v2.0.0', '1.2.5', 'staging'],
    ['v2.0.0', 'v3.0.0', '1.2.5', 'dev'],
    ['v1.0.0', 'v3.0.0', '1.2.6', 'staging'],
  ])('and safe from %s to %s on %s', async (from, to, using, environment) => {
    const jump = jumpTo(await scanSample(), to, using, `${environment}/load-balancer`)
    expect(jump).toMatchObject({ from, moved: 2 })
    expect(warningsOf(jump)).toEqual([])
  })

  it('where that jump is merged and not yet applied', async () => {
    const assessment = await assessSample()
    const warned = assessment.stacks.filter(({ findings }) => findings.some(({ rule }) => rule === 'stranded-objects'))
    expect(warned.map(({ facts }) => facts.name)).toEqual(['prod/load-balancer'])
    expect(findingsOf(assessment, 'prod/load-balancer', 'stranded-objects')[0].message).toContain(LISTENER_RULE)
  })
})

describe('has services', () => {
  it('whose binary one line of a workflow chooses', async () => {
    const assessment = await assessSample()
    const group = assessment.view.pinGroups.get(stackNamed(assessment, 'prod/orders').facts)
    expect([group.line.file, group.members.length]).toEqual(['.github/workflows/deploy.yml', 15])
  })

  it('on four majors of the AWS provider, of which a module holds back the most and one line must change', async () => {
    const assessment = (await scanSample()).assess('aws@6')
    const services = assessment.stacks.filter(({ facts }) => facts.stack.code?.repo === 'services')
    expect(new Set(services.map(({ current }) => current))).toEqual(new Set(['3.74.1', '4.67.0', '5.100.0', '6.46.0']))
    expect(rankFixes(services).map(({ title, helps }) => [title, helps.length])).toEqual([
      [expect.stringContaining('platform/storage'), 8],
      [expect.stringContaining('vpc'), 3],
    ])
    expect(verdictsOf(assessment)).toMatchObject({ 'dev/orders': 'done', 'prod/analytics': 'ready' })
  })
})
