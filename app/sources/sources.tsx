import type { ReactNode } from 'react'
import { ScanProgress } from '@/components/scan/progress'
import { ScanNow } from '@/components/scan/scan-now'
import { ScanWatcher } from '@/components/scan/watcher'
import { StackLink } from '@/components/stack-link'
import { Age } from '@/components/ui/age'
import { Card } from '@/components/ui/card'
import { Columns, Page } from '@/components/ui/page'
import { Row, Rows } from '@/components/ui/rows'
import type { FleetView } from '@/lib/analysis'
import { currentScan } from '@/lib/dashboard/freshness'
import type { RetiredStack } from '@/lib/store/history'
import type { ScanRecord } from '@/lib/store/scans'
import { Problems } from './problems'
import { Scans } from './scans'
import { SourceTable } from './source-table'

interface SourcesProps {
  /** Null until a scan has been published. */
  view: FleetView | null
  /** Null while the database is away. */
  scans: ScanRecord[] | null
  retired: RetiredStack[]
  params: URLSearchParams
}

export function Sources({ view, scans, retired, params }: SourcesProps): ReactNode {
  const current = scans && currentScan(scans)
  return (
    <Page
      title="Sources"
      lead="What was read and when, and what could not be. tfleet only reads, and keeps no value from any state."
      actions={<ScanNow isScanning={current !== null} />}
    >
      <ScanWatcher isScanning={current !== null} />
      {current && <ScanProgress scan={current} />}
      {view ? (
        <Columns
          side={
            <>
              {scans && <Scans scans={scans} />}
              <Retired view={view} retired={retired} />
            </>
          }
        >
          <SourceTable view={view} params={params} />
          <Problems view={view} params={params} />
        </Columns>
      ) : (
        scans && <Scans scans={scans} />
      )}
    </Page>
  )
}

function Retired({ view, retired }: { view: FleetView; retired: RetiredStack[] }): ReactNode {
  if (retired.length === 0) return null
  return (
    <Card title="Recently retired" hint="A complete scan found neither their code nor their state.">
      <Rows>
        {retired.map(({ id, name, retiredAt }) => (
          <Row key={id} aside={<Age of={retiredAt} />}>
            <StackLink view={view} id={id} name={name} />
          </Row>
        ))}
      </Rows>
    </Card>
  )
}
