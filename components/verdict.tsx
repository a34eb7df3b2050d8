import clsx from 'clsx'
import { Check, CirclePlay, CircleQuestionMark, type LucideIcon, OctagonX, Wrench } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Verdict, VERDICT_MEANINGS } from '@/lib/upgrades/verdicts'

interface VerdictLook {
  label: string
  Icon: LucideIcon
  text: string
  fill: string
  tint: string
}

export const VERDICT_LOOKS: Record<Verdict, VerdictLook> = {
  blocked: { label: 'Blocked', Icon: OctagonX, text: 'text-danger', fill: 'bg-danger', tint: 'bg-danger/10' },
  'needs-work': { label: 'Needs work', Icon: Wrench, text: 'text-warning', fill: 'bg-amber', tint: 'bg-amber/14' },
  unverified: {
    label: 'Unverified',
    Icon: CircleQuestionMark,
    text: 'text-muted',
    fill: 'bg-muted/50',
    tint: 'bg-muted/10',
  },
  ready: { label: 'Ready', Icon: CirclePlay, text: 'text-accent', fill: 'bg-accent', tint: 'bg-accent/10' },
  done: { label: 'Done', Icon: Check, text: 'text-success', fill: 'bg-success', tint: 'bg-success/10' },
}

/** The shape alone. Pass `labelled` where no word beside it says the verdict. */
export function VerdictIcon({
  verdict,
  size = 14,
  labelled = false,
}: {
  verdict: Verdict
  size?: number
  labelled?: boolean
}): ReactNode {
  const { Icon, label, text } = VERDICT_LOOKS[verdict]
  const naming = labelled ? { role: 'img', 'aria-label': label } : { 'aria-hidden': true }
  return <Icon size={size} className={clsx('shrink-0', text)} {...naming} />
}

export function VerdictBadge({ verdict }: { verdict: Verdict }): ReactNode {
  const { label, text, tint } = VERDICT_LOOKS[verdict]
  return (
    <span
      title={VERDICT_MEANINGS[verdict]}
      className={clsx(
        'inline-flex h-5 shrink-0 items-center gap-1 rounded-full pr-2 pl-1.5 align-top text-xs font-medium whitespace-nowrap',
        text,
        tint,
      )}
    >
      <VerdictIcon verdict={verdict} size={12} />
      {label}
    </span>
  )
}
