import clsx from 'clsx'
import { Info, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Tone, TONES } from './tone'

export function Callout({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  const { text, tint, border } = TONES[tone]
  const Icon = tone === 'danger' || tone === 'warning' ? TriangleAlert : Info
  return (
    <div role="note" className={clsx('flex gap-2.5 rounded-lg border px-4 py-2.5', tint, border)}>
      <Icon size={15} className={clsx('mt-0.5 shrink-0', text)} aria-hidden />
      <div className="flex min-w-0 flex-col gap-1 wrap-anywhere">{children}</div>
    </div>
  )
}
