import { setTimeout as sleep } from 'node:timers/promises'
import type { Logger } from '@/lib/common/log'
import type { Database } from '@/lib/store/client'
import { findScan, type ScanRecord } from '@/lib/store/scans'
import { describeProgress } from './progress'

const POLL_MS = 250

/** Waits for a scan that workers run. Null if it is stopped first. */
export async function followScan(
  db: Database,
  scanId: number,
  stop: AbortSignal,
  say: (activity: string) => void,
): Promise<ScanRecord | null> {
  while (!stop.aborted) {
    // The scan outlives a restart of the database.
    const scan = await findScan(db, scanId).catch(() => null)
    if (scan?.finishedAt) return scan
    const [task] = scan?.tasks.running ?? []
    if (task) say(describeProgress({ ...task, source: task.source ?? 'fleet' }))
    await sleep(POLL_MS)
  }
  return null
}

export function logOutcome(log: Logger, { id: scan, status, error, ...record }: ScanRecord): void {
  const { stackCount: stacks, statesListed, statesRead, foldersParsed } = record
  const figures = { scan, status, stacks, statesListed, statesRead, foldersParsed }
  if (error) log.warn({ ...figures, cause: error }, 'scan ended')
  else log.info(figures, 'scan ended')
}
