import type { ReactNode } from 'react'

/** A card's list. */
export function Rows({ children }: { children: ReactNode }): ReactNode {
  return <ul className="divide-y">{children}</ul>
}

/** `lead` is a narrow first column, for a badge. `aside` stands at the right. */
export function Row({
  lead,
  aside,
  children,
}: {
  lead?: ReactNode
  aside?: ReactNode
  children: ReactNode
}): ReactNode {
  return (
    <li className="flex items-start gap-3 px-4 py-2.5">
      {lead && <div className="w-26 shrink-0">{lead}</div>}
      <div className="flex min-w-0 flex-1 flex-col gap-1 wrap-anywhere">{children}</div>
      {aside && <div className="shrink-0 text-right whitespace-nowrap tabular-nums">{aside}</div>}
    </li>
  )
}
