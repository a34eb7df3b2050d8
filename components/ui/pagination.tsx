import { ChevronLeft, ChevronRight, ChevronsLeft, ChevronsRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { formatNumber } from '@/lib/common/text'
import type { Paged } from '@/lib/dashboard/paging'
import { hrefOf } from '@/lib/dashboard/urls'
import { Link } from '../link'

interface PaginationProps {
  paged: Paged<unknown>
  params: URLSearchParams
  /** What is listed, in the plural. */
  of: string
  /** The parameter that holds the page number. A page with several lists gives each its own. */
  name?: string
  /** The id of the element to scroll to; the top of the page without it. */
  anchor?: string
}

export function Pagination({
  paged: { page, pages, offset, items, total },
  params,
  of,
  name = 'page',
  anchor,
}: PaginationProps): ReactNode {
  if (pages === 1) return null
  const moves = [
    { label: 'First page', to: 1, Icon: ChevronsLeft },
    { label: 'Previous page', to: page - 1, Icon: ChevronLeft },
    { label: 'Next page', to: page + 1, Icon: ChevronRight },
    { label: 'Last page', to: pages, Icon: ChevronsRight },
  ]
  return (
    <nav aria-label={`Pages of ${of}`} className="flex items-center gap-1 border-t px-4 py-2">
      <span className="mr-auto text-xs text-muted tabular-nums">
        {formatNumber(offset + 1)}–{formatNumber(offset + items.length)} of {formatNumber(total)} {of}
      </span>
      {moves.map(({ label, to, Icon }) =>
        to < 1 || to > pages || to === page ? (
          <span key={label} className="p-1.5 text-muted/40">
            <Icon size={15} aria-hidden />
          </span>
        ) : (
          <Link
            key={label}
            href={`${hrefOf('', { [name]: to }, params)}${anchor ? `#${anchor}` : ''}`}
            aria-label={label}
            title={label}
            className="rounded-md p-1.5 hover:bg-raised"
          >
            <Icon size={15} aria-hidden />
          </Link>
        ),
      )}
    </nav>
  )
}
