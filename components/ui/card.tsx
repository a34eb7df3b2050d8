import { type ReactNode, useId } from 'react'
import { formatNumber } from '@/lib/common/text'

interface CardProps {
  title: string
  count?: number
  hint?: ReactNode
  action?: ReactNode
  id?: string
  children: ReactNode
}

export function Card({ title, count, hint, action, id, children }: CardProps): ReactNode {
  const titleId = useId()
  return (
    <section id={id} aria-labelledby={titleId} className="min-w-0 overflow-clip rounded-lg border bg-surface">
      <div className="flex items-start justify-between gap-4 border-b px-4 py-2.5">
        <div className="min-w-0 wrap-anywhere">
          <div className="flex items-baseline gap-2">
            <h2 id={titleId} className="font-semibold">
              {title}
            </h2>
            {count !== undefined && <span className="text-muted tabular-nums">{formatNumber(count)}</span>}
          </div>
          {hint && <p className="text-xs text-muted">{hint}</p>}
        </div>
        {action && <div className="flex shrink-0 items-center gap-3">{action}</div>}
      </div>
      {children}
    </section>
  )
}

/** In place of a card's list, when there is nothing in it. */
export function Nothing({ children }: { children: ReactNode }): ReactNode {
  return <p className="px-4 py-4 text-muted">{children}</p>
}
