import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Card } from '@/components/ui/card'
import { Pagination } from '@/components/ui/pagination'
import { Pill } from '@/components/ui/pill'
import type { FleetView } from '@/lib/analysis'
import { formatNumber, listOf, plural } from '@/lib/common/text'
import { moduleReposOf } from '@/lib/dashboard/module-usage'
import { paginate } from '@/lib/dashboard/paging'
import { compareHref, tagsHref } from '@/lib/dashboard/urls'
import { wholeFleetHref } from '@/lib/dashboard/whole-fleet'

export function Repos({ view, params }: { view: FleetView; params: URLSearchParams }): ReactNode {
  const paged = paginate(moduleReposOf(view), params.get('repos'), 20)
  return (
    <Card id="repos" title="Module repos" count={paged.total}>
      <table className="data-table">
        <thead>
          <tr>
            <th scope="col">Repo</th>
            <th scope="col">Used by</th>
            <th scope="col">Modules</th>
            <th scope="col">Refs in use</th>
            <th scope="col">Tags</th>
            <th scope="col">Latest</th>
            <td />
          </tr>
        </thead>
        <tbody>
          {paged.items.map(({ id, catalogue, stackCount, modules, refs, latest }) => (
            <tr key={id} className="tabular-nums">
              <th scope="row" className="wrap-anywhere">
                <Link href={tagsHref(id)} className="link font-medium">
                  {id}
                </Link>{' '}
                {catalogue?.staleBecause && <Pill tone="warning">Stale</Pill>}
              </th>
              <td className="whitespace-nowrap">
                <Link href={wholeFleetHref(view, params, { module: id })} className="link">
                  {plural(stackCount, 'stack')}
                </Link>
              </td>
              <td>{formatNumber(modules.length)}</td>
              <td>{formatNumber(refs.length)}</td>
              <td>{catalogue ? formatNumber(catalogue.tags.length) : <Pill tone="warning">Not read</Pill>}</td>
              <td className="font-mono">{listOf(latest, 3) || '–'}</td>
              <td className="text-right whitespace-nowrap">
                {(catalogue?.tags.length ?? 0) > 1 && (
                  <Link href={compareHref(id, null, null, null)} className="link">
                    Compare tags
                  </Link>
                )}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      <Pagination paged={paged} params={params} of="repos" name="repos" anchor="repos" />
    </Card>
  )
}
