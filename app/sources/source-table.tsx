import { Database, FolderGit2, type LucideIcon, Package } from 'lucide-react'
import type { ReactNode } from 'react'
import { Age } from '@/components/ui/age'
import { Card } from '@/components/ui/card'
import { Pagination } from '@/components/ui/pagination'
import { Pill } from '@/components/ui/pill'
import { Prose } from '@/components/ui/prose'
import type { FleetView } from '@/lib/analysis'
import { plural } from '@/lib/common/text'
import { type SourceRow, sourceRowsOf } from '@/lib/dashboard/freshness'
import { paginate } from '@/lib/dashboard/paging'
import type { SourceStatus } from '@/lib/fleet/model'

const KINDS: Record<SourceStatus['kind'], { label: string; Icon: LucideIcon; item: string }> = {
  bucket: { label: 'State bucket', Icon: Database, item: 'state' },
  repo: { label: 'Live repo', Icon: FolderGit2, item: 'stack' },
  modules: { label: 'Module repo', Icon: Package, item: 'tag' },
}

const HEALTHS: Record<SourceRow['health'], ReactNode> = {
  failed: <Pill tone="danger">Failed</Pill>,
  stale: <Pill tone="warning">Stale</Pill>,
  read: <Pill tone="success">Read</Pill>,
}

export function SourceTable({ view, params }: { view: FleetView; params: URLSearchParams }): ReactNode {
  const paged = paginate(sourceRowsOf(view), params.get('sources'), 15)
  return (
    <Card id="sources" title="Buckets and repos" count={paged.total}>
      <table className="data-table">
        <thead>
          <tr>
            <th scope="col">Source</th>
            <th scope="col">Kind</th>
            <th scope="col">Holds</th>
            <th scope="col">Last read in full</th>
            <th scope="col">Status</th>
          </tr>
        </thead>
        <tbody>
          {paged.items.map(({ source: { name, kind, commit, readAt, error }, health, count }) => {
            const { label, Icon, item } = KINDS[kind]
            return (
              <tr key={`${kind} ${name}`}>
                <th scope="row" className="wrap-anywhere">
                  <span className="mr-1 font-medium">{name}</span>{' '}
                  {commit && <span className="font-mono text-xs text-muted">{commit.slice(0, 7)}</span>}
                  {error && (
                    <p className="text-danger">
                      <Prose text={error} />
                    </p>
                  )}
                </th>
                <td className="whitespace-nowrap text-muted">
                  <Icon size={13} className="mr-1.5 inline align-[-2px]" aria-hidden />
                  {label}
                </td>
                <td className="whitespace-nowrap">{count === null ? '–' : plural(count, item)}</td>
                <td>{readAt ? <Age of={readAt} /> : 'Never'}</td>
                <td>{HEALTHS[health]}</td>
              </tr>
            )
          })}
        </tbody>
      </table>
      <Pagination paged={paged} params={params} of="sources" name="sources" anchor="sources" />
    </Card>
  )
}
