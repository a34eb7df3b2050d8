import { ChevronRight } from 'lucide-react'
import type { ReactNode } from 'react'

export function Disclosure({
  label,
  open,
  children,
}: {
  label: string
  open?: boolean
  children: ReactNode
}): ReactNode {
  return (
    <details open={open} className="[&[open]>summary>svg]:rotate-90">
      <summary className="flex w-fit list-none items-center gap-1 py-0.5 font-medium text-muted hover:text-ink">
        <ChevronRight size={14} aria-hidden />
        {label}
      </summary>
      <div className="mt-1.5 flex flex-col gap-2">{children}</div>
    </details>
  )
}
