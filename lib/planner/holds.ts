import type { FleetView } from '@/lib/analysis/fleet-view'
import type { StackFacts } from '@/lib/analysis/stack-facts'

/** Why tfleet.yaml keeps the stack as it is today, as a clause. */
export function holdOn({ selections }: FleetView, { stack }: StackFacts): string | null {
  const hold = selections.holdOn(stack)
  return hold ? `it is on hold${hold.until ? ` until ${hold.until}` : ''}: ${hold.reason}` : null
}
