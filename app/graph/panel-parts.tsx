import { type ReactNode, useState } from 'react'
import { formatNumber } from '@/lib/common/text'

export function Section({ title, count, children }: { title: string; count?: number; children: ReactNode }): ReactNode {
  return (
    <section aria-label={title} className="flex flex-col gap-1.5 border-t px-4 py-3">
      <h3 className="text-xs font-semibold">
        {title} {count !== undefined && <span className="font-normal text-muted">{formatNumber(count)}</span>}
      </h3>
      {children}
    </section>
  )
}

const FIRST_ROWS = 8
const MORE_ROWS = 100

/** A list that may be thousands long, shown a part at a time. */
export function Rows<Item>({
  items,
  children,
}: {
  items: readonly Item[]
  children: (item: Item) => ReactNode
}): ReactNode {
  const [limit, setLimit] = useState(FIRST_ROWS)
  return (
    <>
      <ul className="-mx-2">
        {items.slice(0, limit).map((item, index) => (
          <li key={index}>{children(item)}</li>
        ))}
      </ul>
      {items.length > limit && (
        <button type="button" className="link self-start text-xs" onClick={() => setLimit(limit + MORE_ROWS)}>
          Show {formatNumber(Math.min(MORE_ROWS, items.length - limit))} more
        </button>
      )}
    </>
  )
}
