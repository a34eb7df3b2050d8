import clsx from 'clsx'
import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Tone, TONES } from './tone'

/** A remark under a line of text. */
export function Note({
  icon: Icon,
  tone = 'neutral',
  children,
}: {
  icon: LucideIcon
  tone?: Tone
  children: ReactNode
}): ReactNode {
  return (
    <p className={clsx('flex gap-1.5', TONES[tone].text)}>
      <Icon size={13} className="mt-0.75 shrink-0" aria-hidden />
      <span className="min-w-0 wrap-anywhere">{children}</span>
    </p>
  )
}
