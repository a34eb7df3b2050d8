import { describe, expect, it } from 'vitest'
import { hazards } from '@/lib/analysis/hazards'
import { judgeGate, outcomeOf } from '@/lib/gate/gate'
import { renderReport } from '@/lib/reports/render'
import { stateFile } from '@/lib/sample/state-file'
import { waiverLines } from '@/lib/upgrades/waivers'
import {
  assessStacks,
  findingsOf,
  scanStacks,
  severitiesOf,
  VALIDATION,
  verdictsOf,
  wavesOf,
} from '../support/readiness'

const reader = { version: '1.5.6', reads: ['net'] }
const STACKS = { app: reader, net: { version: '1.5.7', code: VALIDATION } }
const waiver = (more = '', rule = 'reader-breaks') =>
  `waivers: [{ rule: ${rule}, stacks: [net], related: [app], reason: app is being deleted${more} }]`

it('keeps a waived finding in view, and lets the plan ignore that read', async () => {
  const assessment = await assessStacks('1.9.8', STACKS, waiver())
  expect(findingsOf(assessment, 'net', 'reader-breaks')).toMatchObject([
    { severity: 'note', waived: { severity: 'blocker', reason: 'app is being deleted' } },
  ])
  expect([verdictsOf(assessment).net, wavesOf(assessment)]).toEqual(['ready', [['app 1.9.8', 'net 1.9.8']]])
})

it('does not cover a new reader', async () => {
  const assessment = await assessStacks('1.9.8', { ...STACKS, newcomer: reader }, waiver())
  expect([verdictsOf(assessment).net, wavesOf(assessment).at(-1)]).toEqual(['blocked', ['net 1.9.8']])
})

it('holds through its last day, and is then reported as expired', async () => {
  const { assess } = await scanStacks(STACKS, `stale_after: 9999d\n${waiver(', expires: 2030-06-30')}`)
  const [last, after] = ['2030-06-30T23:59Z', '2030-07-01T00:00Z'].map((time) => assess('1.9.8', new Date(time)))
  expect([verdictsOf(last).net, verdictsOf(after).net]).toEqual(['ready', 'blocked'])
  expect(after.notices).toEqual(['1 waiver has expired: reader-breaks.'])
})

it('lets no waiver of another rule lift the order', async () => {
  expect(wavesOf(await assessStacks('1.9.8', STACKS, waiver('', 'broken-read')))).toEqual([
    ['app 1.9.8'],
    ['net 1.9.8'],
  ])
})

it('drops a waived stop from the plan', async () => {
  const config = 'waivers: [{ rule: legacy-providers, stacks: [old], reason: our pipeline replaces them }]'
  expect(wavesOf(await assessStacks('1.9.8', { old: { version: '0.12.31', hasResource: true } }, config))).toEqual([
    ['old 1.9.8'],
  ])
})

it('says when a waiver names no rule, or a partner no state', async () => {
  const config = `${waiver('', 'reader-break')}\npartners: [{ name: acme, reads: ["s3://other"] }]`
  expect((await assessStacks('1.9.8', STACKS, config)).notices).toEqual([
    expect.stringContaining('no rule called reader-break'),
    expect.stringContaining('acme'),
  ])
})

describe('a waiver of lost objects', () => {
  const state = stateFile('app', { version: '1.5.7', resources: ['null_resource.old', 'aws_db_instance.main'] })
  const lost = async (config = '') => {
    const assessment = await assessStacks('1.9.8', { app: { pin: '1.5.7', state } }, config)
    return { findings: findingsOf(assessment, 'app', 'pending-destroy'), notices: assessment.notices }
  }
  const waiving = (more: string) => `waivers: [{ rule: pending-destroy, stacks: app, reason: meant${more} }]`

  it('covers only its addresses', async () => {
    expect((await lost(waiving(', addresses: null_resource.old'))).findings).toMatchObject([
      { severity: 'warning', addresses: ['aws_db_instance.main'], waived: null },
      { severity: 'note', addresses: ['null_resource.old'], waived: { reason: 'meant' } },
    ])
  })

  it('covers nothing without addresses, and says so', async () => {
    const { findings, notices } = await lost(waiving(''))
    expect(findings).toMatchObject([{ waived: null }])
    expect(notices).toEqual([expect.stringContaining('no `addresses`')])
  })

  it('is printed by the finding, and works as pasted', async () => {
    const lines = waiverLines({ name: 'app' }, (await lost()).findings[0])
    expect((await lost(lines!)).findings).toMatchObject([{ severity: 'note' }])
  })
})

it.each([
  ['producer', 'stacks: net, related: app'],
  ['reader', 'stacks: app, related: net'],
])('covers a broken read everywhere when it is waived on the %s', async (_, ends) => {
  const stacks = { app: reader, net: { version: '1.9.8', code: VALIDATION, holds: ['var'] } }
  const assessment = await assessStacks('1.9.8', stacks, `waivers: [{ rule: broken-read, ${ends}, reason: known }]`)
  const { view } = assessment
  expect(['app', 'net'].map((name) => severitiesOf(assessment, name, 'broken-read'))).toEqual([['note'], ['note']])
  expect([hazards(view), outcomeOf(judgeGate(['broken-read'], view, null))]).toEqual([[], 'passed'])
  expect((await renderReport('text', { assessment })).body).not.toContain('broken today')
})
