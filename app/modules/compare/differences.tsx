import type { ReactNode } from 'react'
import { Card, Nothing } from '@/components/ui/card'
import { Pagination } from '@/components/ui/pagination'
import { Pill } from '@/components/ui/pill'
import { Prose } from '@/components/ui/prose'
import { paginate } from '@/lib/dashboard/paging'
import type { ModuleDifference } from '@/lib/dashboard/tag-comparison'

export function Differences({ modules, params }: { modules: ModuleDifference[]; params: URLSearchParams }): ReactNode {
  const paged = paginate(modules, params.get('modules'), 15)
  return (
    <Card id="differences" title="What changes in the modules" hint="Every change that could break some caller.">
      {paged.total === 0 ? (
        <Nothing>Neither tag has the module, or the newer one is a release of another.</Nothing>
      ) : (
        <table className="data-table">
          <thead>
            <tr>
              <th scope="col">Module</th>
              <th scope="col">required_version</th>
              <th scope="col">moved blocks</th>
              <th scope="col" className="w-1/2">
                Variables, outputs, providers and resources
              </th>
            </tr>
          </thead>
          <tbody>
            {paged.items.map((difference) => (
              <Row key={difference.module} difference={difference} />
            ))}
          </tbody>
        </table>
      )}
      <Pagination paged={paged} params={params} of="modules" name="modules" anchor="differences" />
    </Card>
  )
}

function Row({
  difference: { module, status, constraints, movedBlocks, changes },
}: {
  difference: ModuleDifference
}): ReactNode {
  const change = (from: string | number, to: string | number): string => {
    if (status === 'added' || from === to) return String(to)
    return status === 'removed' ? String(from) : `${from} → ${to}`
  }
  return (
    <tr className="wrap-anywhere">
      <th scope="row">
        <span className="mr-1 font-medium">{module || 'The top folder'}</span>{' '}
        {status === 'added' && <Pill tone="success">Added</Pill>}
        {status === 'removed' && <Pill tone="danger">Removed</Pill>}
      </th>
      <td className="font-mono text-xs leading-5">
        {change(constraints.from.join(', ') || 'any', constraints.to.join(', ') || 'any')}
      </td>
      <td className="tabular-nums">{change(movedBlocks.from, movedBlocks.to)}</td>
      <td>
        {changes.length === 0 && (
          <span className="text-muted">{status === 'same' || status === 'changed' ? 'No breaking change' : '–'}</span>
        )}
        <ul className="space-y-0.5 empty:hidden">
          {changes.map(({ text }) => (
            <li key={text}>
              <Prose text={text} />
            </li>
          ))}
        </ul>
      </td>
    </tr>
  )
}
