import { stronglyConnected } from '@/lib/common/components'
import { groupSizes } from '@/lib/planner/effort'
import type { Effort } from '@/lib/planner/plan'
import type { PlanNode, ReadConstraint } from './nodes'
import { Positions } from './positions'

/**
 * The all-at-once plan: each stack takes only its own required upgrades, so two stacks whose read would break must be
 * upgraded together.
 */
export function allAtOnce(nodes: readonly PlanNode[]): Effort {
  const start = new Positions()
  const breaking = new Set<ReadConstraint>(
    nodes.flatMap((node) => node.start.route.flatMap(({ release }) => start.brokenBy(node, release))),
  )
  const neighbours = ({ readers, producers }: PlanNode): PlanNode[] => [
    ...readers.filter((constraint) => breaking.has(constraint)).map(({ reader }) => reader),
    ...producers.filter((constraint) => breaking.has(constraint)).map(({ producer }) => producer),
  ]
  const clusters = stronglyConnected(new Set([...breaking].map(({ producer }) => producer)), neighbours)
  return {
    applies: nodes.reduce((sum, { start }) => sum + start.route.length, 0),
    waves: nodes.reduce((most, { start }) => Math.max(most, start.route.length), 0),
    ...groupSizes(clusters.map((members) => members.length)),
  }
}
