import type { FleetView } from '@/lib/analysis/fleet-view'
import { isSelected } from '@/lib/analysis/selection'
import type { StackFacts } from '@/lib/analysis/stack-facts'

/** Why tfleet.yaml keeps the stack as it is today, as a clause. */
export function holdOn({ policy, today }: FleetView, { stack }: StackFacts): string | null {
  const hold = policy.plan.holds.find(({ stacks, until }) => (!until || until >= today) && isSelected(stacks, stack))
  return hold ? `it is on hold${hold.until ? ` until ${hold.until}` : ''}: ${hold.reason}` : null
}
