import type { ReactNode } from 'react'
import { formatNumber } from '@/lib/common/text'
import { Link } from '../link'

export interface Tab {
  href: string
  label: string
  count?: number
  isCurrent: boolean
}

/** Views of one list. Each is a link, so that the choice lives in the URL. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }): ReactNode {
  return (
    <nav aria-label={label} className="flex flex-wrap gap-1">
      {tabs.map(({ href, label: text, count, isCurrent }) => (
        <Link
          key={href}
          href={href}
          scroll={false}
          aria-current={isCurrent || undefined}
          className="rounded-md border border-transparent px-2.5 py-1 font-medium text-muted hover:text-ink aria-[current]:border-line aria-[current]:bg-raised aria-[current]:text-ink"
        >
          {text}{' '}
          {count !== undefined && (
            <span className="ml-0.5 font-normal text-muted tabular-nums">{formatNumber(count)}</span>
          )}
        </Link>
      ))}
    </nav>
  )
}
