import { Radar, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { database } from '@/lib/dashboard/connection'
import { currentScan } from '@/lib/dashboard/freshness'
import { recentScans } from '@/lib/store/scans'
import { EmptyState } from '../ui/empty-state'
import { Prose } from '../ui/prose'
import { ScanProgress } from './progress'
import { ScanNow } from './scan-now'
import { ScanWatcher } from './watcher'

/** Stands in for a page until a scan has been published, and then gives way to it. */
export async function FirstScan(): Promise<ReactNode> {
  const scans = await recentScans(database(), 2)
  const current = currentScan(scans)
  const error = current ? null : scans[0]?.error
  return (
    <EmptyState
      icon={error ? TriangleAlert : Radar}
      title={current ? 'The first scan is under way' : error ? 'The scan failed' : 'No scan yet'}
    >
      <p>{error ? <Prose text={error} /> : 'This page fills in as soon as a scan has finished.'}</p>
      {current ? <ScanProgress scan={current} /> : <ScanNow isScanning={false} />}
      <ScanWatcher isScanning={!error} />
    </EmptyState>
  )
}
