import { beforeAll, describe, expect, it } from 'vitest'
import { FleetView } from '@/lib/analysis/fleet-view'
import { describeAge } from '@/lib/dashboard/age'
import { currentScan, describeScan, sourceRowsOf, stalenessOf } from '@/lib/dashboard/freshness'
import { listProblems } from '@/lib/dashboard/problems'
import { stackNamed } from '../support/fleet'
import { scanStacks } from '../support/readiness'

const ENDED = { startedAt: '2026-01-01T00:00:00Z', finishedAt: '2026-01-01T00:00:02.5Z' }
const [WAITING, RUNNING] = ['requested', 'running'].map((status) => ({ status, finishedAt: null }))
const [GOOD, FAILED] = ['succeeded', 'failed'].map((status) => ({ status, ...ENDED }))

let scanned
beforeAll(async () => {
  scanned = await scanStacks({
    app: '1.5.7',
    orphan: { version: '1.5.7', code: null },
    torn: { pin: '1.5.7', state: '{"version": 4, "terraform_version": "1.' },
  })
})

describe('freshness', () => {
  it('marks the view after a failed scan, until one succeeds', () => {
    const { view } = scanned.assess('1.9.8')
    expect(stalenessOf(view, [WAITING, RUNNING, FAILED])?.reason).toBe('The latest scan failed.')
    expect(stalenessOf(view, [RUNNING, GOOD, FAILED])).toBeNull()
  })

  it('names a source that could not be read, with the age of its last reading, and lists it first', () => {
    const sources = scanned.fleet.sources.map((source) =>
      source.name === 'live' ? { ...source, error: 'It is gone.', readAt: ENDED.startedAt } : source,
    )
    const view = new FleetView({ ...scanned.fleet, sources }, scanned.config.policy, new Date())
    expect(stalenessOf(view, [GOOD])).toEqual({
      reason: 'The latest scan could not read live.',
      since: ENDED.startedAt,
    })
    expect(sourceRowsOf(view).map(({ source, health, count }) => `${source.name} ${health} ${count}`)).toEqual([
      'live failed 2',
      's3://states read 3',
    ])
  })

  it('marks the view when scans have stopped', () => {
    const { view } = scanned.assess('1.9.8', new Date(Date.now() + 30 * 86_400_000))
    expect(stalenessOf(view, [GOOD])?.reason).toBe('No recent scan has read s3://states and live.')
  })

  it('shows the running scan rather than the one that waits for it', () => {
    expect([currentScan([WAITING, RUNNING]), currentScan([WAITING, GOOD]), currentScan([GOOD])]).toEqual([
      RUNNING,
      WAITING,
      null,
    ])
  })

  it('words a scan and its age', () => {
    const scan = {
      ...GOOD,
      trigger: 'request',
      requestedBy: 'ops',
      stackCount: 1200,
      statesListed: 1300,
      statesRead: 1,
      foldersParsed: 0,
    }
    expect(describeScan(scan)).toBe(
      'Requested by ops. 1,200 stacks in 2.5 s: 1 of 1,300 objects downloaded, 0 folders parsed.',
    )
    expect(describeAge(ENDED.startedAt, new Date('2026-01-01T03:00:00Z'))).toBe('3 hours ago')
    expect(describeAge(ENDED.finishedAt, new Date(ENDED.startedAt))).toBe('just now')
  })
})

describe('problems', () => {
  const kindsOf = ({ problems }) => problems.map(({ kind }) => kind)

  it('are listed by kind, and narrowed to one kind or one stack', () => {
    const { problems } = scanned.fleet
    const orphan = stackNamed(scanned.assess('1.9.8'), 'orphan').facts.id
    expect(kindsOf(listProblems(problems, 'nonsense', null))).toEqual(['unreadable-state', 'state-without-code'])
    expect(kindsOf(listProblems(problems, 'unreadable-state', null))).toEqual(['unreadable-state'])
    expect(kindsOf(listProblems(problems, null, orphan))).toEqual(['state-without-code'])
  })
})
