import { Check } from 'lucide-react'
import type { ReactNode } from 'react'
import type { StepProgress } from '@/lib/planner'
import { Pill } from '../ui/pill'

export function StepStatus({ progress: { status, isDone } }: { progress: StepProgress }): ReactNode {
  const labels = {
    todo: 'To do',
    pinned: isDone ? 'Pinned' : 'Pinned, not applied',
    confirmed: 'Confirmed by state',
    gone: 'Left the fleet',
  }
  return (
    <Pill tone={isDone ? 'success' : status === 'pinned' ? 'warning' : 'neutral'}>
      {isDone && <Check size={12} aria-hidden />}
      {labels[status]}
    </Pill>
  )
}
