import { cache } from 'react'
import { latestConfigError, recentScans } from '@/lib/store/scans'
import { database } from './connection'
import { defaultTargetOf, heldFleet } from './context'
import { type Staleness, stalenessOf } from './freshness'
import { duringOutage } from './outage'

/** One that waits, one that runs, and the latest that has ended. */
const SCANS_TO_READ = 3
const OUTAGE = 'The database cannot be reached, so history and saved migrations are left out.'

/** Which scan is served, and why it may be out of date. */
export interface ScanStatus {
  scan: number
  checkedAt: string
  defaultTarget: string
  staleness: Staleness | null
  /** The first line of what is wrong with tfleet.yaml, while scans use the last good one. */
  configError: string | null
}

/** Null until a scan has been published. It judges no stack. */
export const scanStatus = cache(async (): Promise<ScanStatus | null> => {
  const checkedAt = new Date().toISOString()
  const [held, scans, configError] = await Promise.all([
    heldFleet(),
    duringOutage(recentScans(database(), SCANS_TO_READ), null),
    duringOutage(latestConfigError(database()), null),
  ])
  if (!held) return null
  const { snapshot, view } = held
  return {
    scan: snapshot.scanId,
    checkedAt,
    defaultTarget: defaultTargetOf(view).text,
    staleness: scans ? stalenessOf(view, scans) : { reason: OUTAGE, since: snapshot.scannedAt },
    configError: configError?.split('\n', 1)[0] ?? null,
  }
})
