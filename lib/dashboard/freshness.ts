import type { FleetView } from '@/lib/analysis'
import { groupBy } from '@/lib/common/collections'
import { formatNumber, listOf, plural } from '@/lib/common/text'
import type { SourceStatus } from '@/lib/fleet/model'
import type { ScanRecord, ScanTrigger } from '@/lib/store/scans'
import { memoize } from './memo'

export interface SourceRow {
  source: SourceStatus
  health: 'failed' | 'stale' | 'read'
  /** Its states, stacks or tags. Null for `modules.repos`, whose repos have rows of their own. */
  count: number | null
}

/** The scan that runs or, if none does, the one that waits. */
export function currentScan(scans: readonly ScanRecord[]): ScanRecord | null {
  return scans.find(({ status }) => status === 'running') ?? scans.find(({ status }) => status === 'requested') ?? null
}

export interface Staleness {
  reason: string
  /** When the oldest of what is shown in its place was read. Null if those sources never were. */
  since: string | null
}

/** Why what the pages show may be out of date, given the latest scans from the newest. Null when nothing says so. */
export function stalenessOf({ fleet, staleSources }: FleetView, scans: readonly ScanRecord[]): Staleness | null {
  const failed = fleet.sources.filter(({ error }) => error)
  const names = (sources: SourceStatus[]): string =>
    listOf(
      sources.map(({ name }) => name),
      2,
    )
  const oldest = (sources: SourceStatus[]): string | null =>
    sources.flatMap(({ readAt }) => readAt ?? []).sort()[0] ?? null
  if (scans.find(({ finishedAt }) => finishedAt)?.status === 'failed')
    return { reason: 'The latest scan failed.', since: oldest(fleet.sources) }
  if (failed.length > 0) return { reason: `The latest scan could not read ${names(failed)}.`, since: oldest(failed) }
  if (staleSources.length === 0) return null
  return { reason: `No recent scan has read ${names(staleSources)}.`, since: oldest(staleSources) }
}

/** Those in trouble first. */
export const sourceRowsOf = memoize(({ fleet, staleSources, modules }: FleetView): SourceRow[] => {
  const byKind = {
    bucket: groupBy(fleet.stacks, ({ state }) => state?.source),
    repo: groupBy(fleet.stacks, ({ code }) => code?.repo),
  }
  const rows = fleet.sources.map((source): SourceRow => {
    const { name, kind, error } = source
    return {
      source,
      health: error ? 'failed' : staleSources.includes(source) ? 'stale' : 'read',
      count:
        kind === 'modules' ? (modules.repos.get(name)?.tags.length ?? null) : (byKind[kind].get(name)?.length ?? 0),
    }
  })
  return rows.sort((a, b) => Number(a.health === 'read') - Number(b.health === 'read'))
})

const TRIGGERS: Record<ScanTrigger, string> = {
  command: 'From the command line',
  start: 'At start-up',
  schedule: 'On schedule',
  request: 'Requested',
}

export function describeScan(scan: ScanRecord): string {
  const { trigger, requestedBy, status, startedAt, finishedAt, stackCount, statesRead, statesListed, foldersParsed } =
    scan
  const cause = `${TRIGGERS[trigger]}${requestedBy ? ` by ${requestedBy}` : ''}.`
  if (!startedAt || !finishedAt || status === 'failed') return cause
  const seconds = ((Date.parse(finishedAt) - Date.parse(startedAt)) / 1000).toFixed(1)
  const work = `${formatNumber(statesRead)} of ${plural(statesListed, 'object')} downloaded, ${plural(foldersParsed, 'folder')} parsed`
  return `${cause} ${plural(stackCount, 'stack')} in ${seconds} s: ${work}.`
}
