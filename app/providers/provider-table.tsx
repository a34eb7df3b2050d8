import clsx from 'clsx'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Pagination } from '@/components/ui/pagination'
import { formatNumber, plural } from '@/lib/common/text'
import type { Paged } from '@/lib/dashboard/paging'
import type { ProviderGroup, ProviderRow } from '@/lib/dashboard/providers'
import { hrefOf } from '@/lib/dashboard/urls'

const COLUMNS: { kind: ProviderGroup['kind']; label: string; className: string }[] = [
  { kind: 'locked', label: 'In lock files', className: '' },
  { kind: 'constraint', label: 'Constraints', className: '' },
  { kind: 'unbounded', label: 'No lock, no upper bound', className: 'w-44' },
  { kind: 'state-only', label: 'In state only', className: 'w-32' },
]

interface ProviderTableProps {
  paged: Paged<ProviderRow>
  params: URLSearchParams
  /** How many versions or constraints a cell shows. */
  limit: number
}

export function ProviderTable({ paged, params, limit }: ProviderTableProps): ReactNode {
  return (
    <>
      <table aria-label="Providers" className="data-table table-fixed">
        <thead>
          <tr>
            <th scope="col" className="w-[19%]">
              Provider
            </th>
            <th scope="col" className="w-20">
              Stacks
            </th>
            {COLUMNS.map(({ label, className }) => (
              <th key={label} scope="col" className={className}>
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {paged.items.map(({ name, stacks, groups }) => (
            <tr key={name} className="leading-6">
              <th scope="row">
                <Link href={hrefOf('/providers', { provider: name })} className="link font-medium wrap-anywhere">
                  {name}
                </Link>
              </th>
              <td className="tabular-nums">{formatNumber(stacks.length)}</td>
              {COLUMNS.map(({ kind }) => (
                <td key={kind}>
                  <Groups
                    name={name}
                    groups={groups.filter((group) => group.kind === kind)}
                    chosen={params.get('with')}
                    limit={limit}
                  />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      <Pagination paged={paged} params={params} of="providers" />
    </>
  )
}

function Groups({
  name,
  groups,
  chosen,
  limit,
}: {
  name: string
  groups: ProviderGroup[]
  chosen: string | null
  limit: number
}): ReactNode {
  if (groups.length === 0) return <span className="text-muted">–</span>
  return (
    <div className="flex flex-wrap gap-1.5 text-xs leading-5.5">
      {groups.slice(0, limit).map(({ key, kind, value, stacks }) => (
        <Link
          key={key}
          href={hrefOf('/providers', { provider: name, with: key })}
          aria-current={key === chosen || undefined}
          className="rounded-md border px-2 wrap-anywhere hover:border-accent aria-[current]:border-accent aria-[current]:bg-accent/8"
        >
          {value && <span className="mr-1 font-mono">{value}</span>}{' '}
          <span className={clsx('whitespace-nowrap', kind === 'unbounded' ? 'font-medium text-warning' : 'text-muted')}>
            {plural(stacks.length, 'stack')}
          </span>
        </Link>
      ))}
      {groups.length > limit && (
        <Link href={hrefOf('/providers', { provider: name })} className="link p-px">
          {formatNumber(groups.length - limit)} more
        </Link>
      )}
    </div>
  )
}
