import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

/** A whole page that has nothing to show, and says why and what to do. */
export function EmptyState({
  icon: Icon,
  title,
  children,
}: {
  icon: LucideIcon
  title: string
  children: ReactNode
}): ReactNode {
  return (
    <div className="mx-auto flex w-full max-w-xl flex-col items-center gap-3 px-6 py-24 text-center">
      <span className="rounded-xl border bg-surface p-3 text-muted">
        <Icon size={22} aria-hidden />
      </span>
      <h1 className="text-lg font-semibold">{title}</h1>
      <div className="flex w-full flex-col items-center gap-4 wrap-anywhere text-muted">{children}</div>
    </div>
  )
}
