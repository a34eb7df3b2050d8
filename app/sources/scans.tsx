import type { ReactNode } from 'react'
import { Age } from '@/components/ui/age'
import { Card, Nothing } from '@/components/ui/card'
import { Pill } from '@/components/ui/pill'
import { Prose } from '@/components/ui/prose'
import { Row, Rows } from '@/components/ui/rows'
import { describeScan } from '@/lib/dashboard/freshness'
import type { ScanRecord, ScanStatus } from '@/lib/store/scans'

const STATUSES: Record<ScanStatus, ReactNode> = {
  requested: <Pill>Waiting</Pill>,
  running: <Pill tone="accent">Running</Pill>,
  succeeded: <Pill tone="success">Complete</Pill>,
  partial: <Pill tone="warning">Partial</Pill>,
  failed: <Pill tone="danger">Failed</Pill>,
}

export function Scans({ scans }: { scans: ScanRecord[] }): ReactNode {
  return (
    <Card title="Last scans">
      {scans.length === 0 && <Nothing>No scan has run yet.</Nothing>}
      <Rows>
        {scans.map((scan) => (
          <Row key={scan.id}>
            <div className="flex items-center gap-2">
              <span className="font-medium">Scan {scan.id}</span> {STATUSES[scan.status]}{' '}
              <span className="ml-auto text-muted">
                <Age of={scan.finishedAt ?? scan.startedAt ?? scan.requestedAt} />
              </span>
            </div>
            <p className="text-xs text-muted">{describeScan(scan)}</p>
            {scan.configError && (
              <p className="text-xs whitespace-pre-line text-danger">
                It used the last good tfleet.yaml. {scan.configError}
              </p>
            )}
            {scan.error && (
              <p className="text-xs text-danger">
                <Prose text={scan.error} />
              </p>
            )}
          </Row>
        ))}
      </Rows>
    </Card>
  )
}
