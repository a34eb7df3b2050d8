import type { ReactNode } from 'react'

/** With a total of 0 the amount of work is not known yet. */
export function Meter({ label, done, total }: { label: string; done: number; total: number }): ReactNode {
  return (
    <span
      role="progressbar"
      aria-label={label}
      aria-valuenow={total > 0 ? done : undefined}
      aria-valuemax={total || undefined}
      className="block h-1.5 overflow-clip rounded-full bg-line"
    >
      <span
        className="block h-full rounded-full bg-success transition-[width]"
        style={{ width: `${total > 0 ? (100 * done) / total : 0}%` }}
      />
    </span>
  )
}
