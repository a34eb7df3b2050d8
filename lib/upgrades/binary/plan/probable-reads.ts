import type { FleetView } from '@/lib/analysis/fleet-view'
import type { PlanNode, ReadConstraint } from './nodes'
import { type Ordering, orderUpgrades } from './order'

/** A probable read orders the plan where it can. Where it would keep a stack from the target, it is dropped, and stays a gap. */
export function orderWithProbableReads(nodes: readonly PlanNode[], view: FleetView): Ordering {
  for (;;) {
    const ordering = orderUpgrades(nodes, view)
    const dropped = nearestProbable([...ordering.stuck.keys()], ordering)
    if (dropped.size === 0) return ordering
    for (const node of nodes) {
      node.readers = node.readers.filter((constraint) => !dropped.has(constraint))
      node.producers = node.producers.filter((constraint) => !dropped.has(constraint))
    }
  }
}

/** Those that the stuck stacks would break or else, going outward through their readers, any that could hold them. */
function nearestProbable(stuck: PlanNode[], { positions }: Ordering): Set<ReadConstraint> {
  const probable = (constraints: ReadConstraint[]): ReadConstraint[] =>
    constraints.filter(({ isProbable }) => isProbable)
  const broken = stuck.flatMap((node) => {
    const stop = positions.nextStop(node)
    return stop ? probable(positions.brokenBy(node, stop)) : []
  })
  if (broken.length > 0) return new Set(broken)
  const reached = new Set(stuck)
  for (const { readers } of reached) for (const { reader } of readers) reached.add(reader)
  return new Set([...reached].flatMap(({ readers, producers }) => probable([...readers, ...producers])))
}
