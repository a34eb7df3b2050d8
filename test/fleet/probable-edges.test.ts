import { describe, expect, it } from 'vitest'
import { neighboursOf } from '@/lib/dashboard/stack-details'
import { judgeGate, outcomeOf } from '@/lib/gate'
import { graphOf } from '@/lib/graph/graph'
import { renderReport } from '@/lib/reports/render'
import { planFor } from '@/lib/upgrades'
import { scanFleet, stackNamed } from '../support/fleet'
import { backend, edges, read, scan, stack, state } from './support'

const READER = `variable "where" {}\n${read('net', '"${var.where}/net"')}`
const VALIDATED =
  'variable "a" {\n  default = 1\n  validation {\n    condition = var.a > 0\n    error_message = "No."\n  }\n}\n'

/** On 1.9 the producer writes a state that 1.5.6 cannot read. */
function fleetWith(config = '', reader = READER) {
  return scanFleet({
    files: {
      '.terraform-version': '1.5.6',
      'net/main.tf': backend('x/net') + VALIDATED,
      'app/main.tf': backend('app') + reader,
    },
    states: { 'x/net': state('net', { version: '1.5.6' }), app: state('app', { version: '1.5.6' }) },
    config,
  })
}

describe('a partly known read', () => {
  it('is a probable edge if it fits one known state, and stays unresolved', async () => {
    const { fleet } = await fleetWith()
    expect(fleet.edges).toMatchObject([{ certainty: 'probable', blocks: ['data.terraform_remote_state.net'] }])
    expect(stack(fleet, 'app').looseReads).toHaveLength(1)
    expect(fleet.problems.map(({ kind }) => kind)).toEqual(['unresolved-read'])
  })

  it.each([
    [
      'two states',
      { 'a/main.tf': backend('a/net'), 'b/main.tf': backend('b/net'), 'c/main.tf': backend('c') + READER },
    ],
    ['none', { 'a/main.tf': backend('a/db'), 'c/main.tf': backend('c') + READER }],
    ['only its own', { 'c/main.tf': backend('c/net') + READER }],
  ])('is no edge if it fits %s', async (_, files) => {
    expect(edges(await scan(files))).toEqual([])
  })

  it('adds nothing to a certain edge', async () => {
    const { fleet } = await fleetWith('', READER + read('known', '"x/net"'))
    expect(fleet.edges.map(({ certainty }) => certainty)).toEqual([undefined])
  })
})

describe('a probable edge', () => {
  it('is a gap and an order where a certain one is a blocker', async () => {
    expect(stackNamed((await fleetWith('', read('net', '"x/net"'))).assess('1.9.8'), 'net').verdict).toBe('blocked')
    const assessment = (await fleetWith()).assess('1.9.8')
    const net = stackNamed(assessment, 'net')
    expect(net.verdict).toBe('unverified')
    expect(net.findings.map(({ rule }) => rule)).toContain('unresolved-read')
    const steps = planFor(assessment).waves.flatMap(({ steps }) => steps)
    const [first, second] = ['app', 'net'].map((name) =>
      steps.find((step) => step.stack === stackNamed(assessment, name).facts.id),
    )
    expect(first!.wave).toBeLessThan(second!.wave)
    expect(second!.waitsFor[0]?.why).toContain('probably reads')
  })

  it('keeps no stack out of the plan', async () => {
    const assessment = (await fleetWith('plan: { holds: [{ stacks: app, reason: frozen }] }')).assess('1.9.8')
    expect(planFor(assessment).unplanned.map(({ stack }) => assessment.view.nameOf(stack))).toEqual(['app'])
  })

  it('keeps no stack out of the plan when its reader waits for one that is held', async () => {
    const pinned = (key: string) => [key, state(key, { version: '1.5.6' })]
    const { assess } = await scanFleet({
      files: {
        '.terraform-version': '1.5.6',
        'net/main.tf': backend('x/net') + VALIDATED,
        'app/main.tf': backend('app') + READER + VALIDATED,
        'old/main.tf': backend('old') + read('app', '"app"'),
      },
      states: Object.fromEntries(['x/net', 'app', 'old'].map(pinned)),
      config: 'plan: { holds: [{ stacks: old, reason: frozen }] }',
    })
    const assessment = assess('1.9.8')
    expect(planFor(assessment).unplanned.map(({ stack }) => assessment.view.nameOf(stack))).toEqual(['app', 'old'])
  })

  it('fails no gate, and lets none pass, where the read would be broken today', async () => {
    const { assess } = await scanFleet({
      files: {
        'net/.terraform-version': '1.9.8',
        'net/main.tf': backend('x/net') + VALIDATED,
        'app/.terraform-version': '1.5.6',
        'app/main.tf': backend('app') + READER,
      },
      states: { 'x/net': state('net', { version: '1.9.8' }), app: state('app', { version: '1.5.6' }) },
    })
    const assessment = assess('1.9.8')
    expect(outcomeOf(judgeGate(['broken-read'], assessment.view, assessment))).toBe('not-judged')
  })

  it('is marked on the stack page, in the graph and in exports', async () => {
    const assessment = (await fleetWith()).assess('1.9.8')
    const report = async (format, more = {}) => (await renderReport(format, { assessment, ...more })).body
    expect(neighboursOf(assessment.view, stackNamed(assessment, 'net'))).toMatchObject([
      { name: 'app', kind: 'probable' },
    ])
    expect(graphOf(assessment).edges).toMatchObject([{ kind: 'probable', health: 'unknown' }])
    expect(JSON.parse(await report('json')).edges).toMatchObject([
      { kind: 'remote-state', certainty: 'probable', status: 'unknown' },
    ])
    for (const format of ['dot', 'mermaid', 'svg']) expect(await report(format)).toContain('probable read')
    expect(await report('md', { filter: { stack: [stackNamed(assessment, 'app').facts.id] } })).toContain(
      'probably reads',
    )
  })
})
