import type { ReactNode } from 'react'
import { canDestroy } from '@/lib/dashboard/plan-board'
import type { Purpose, Step } from '@/lib/planner'
import { Pill } from '../ui/pill'
import type { Tone } from '../ui/tone'

const PURPOSES: Record<Purpose, { label: string; tone: Tone } | null> = {
  target: null,
  'required-stop': { label: 'Required intermediate version', tone: 'warning' },
  'advised-stop': { label: 'Advised intermediate version', tone: 'neutral' },
  unblock: { label: 'Unblocks others', tone: 'accent' },
  repair: { label: 'Repair', tone: 'warning' },
}

/** What sets a step apart from a plain upgrade to the target. */
export function StepPills({ step }: { step: Step }): ReactNode {
  const { purpose, group } = step
  const look = PURPOSES[purpose]
  return (
    <>
      {look && <Pill tone={look.tone}>{look.label}</Pill>}
      {group && <Pill tone="warning">Upgraded with {group}</Pill>}
      {canDestroy(step) && <Pill tone="danger">Can destroy</Pill>}
    </>
  )
}
