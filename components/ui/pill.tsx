import clsx from 'clsx'
import type { ReactNode } from 'react'
import { type Tone, TONES } from './tone'

export function Pill({ tone = 'neutral', children }: { tone?: Tone; children: ReactNode }): ReactNode {
  const { text, tint } = TONES[tone]
  return (
    <span
      className={clsx(
        'inline-flex h-5 shrink-0 items-center gap-1 rounded-sm px-1.5 align-top text-xs font-medium whitespace-nowrap',
        text,
        tint,
      )}
    >
      {children}
    </span>
  )
}
