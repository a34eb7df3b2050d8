import { CornerDownRight } from 'lucide-react'
import type { ReactNode } from 'react'
import { Prose } from './ui/prose'

export function Remedy({ text }: { text: string }): ReactNode {
  return (
    <p className="flex gap-1.5 text-muted">
      <CornerDownRight size={13} className="mt-0.75 shrink-0" role="img" aria-label="Remedy:" />
      <span className="min-w-0">
        <Prose text={text} />
      </span>
    </p>
  )
}
