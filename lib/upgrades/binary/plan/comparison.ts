import { stronglyConnected } from '@/lib/common/components'
import { groupSizes } from '@/lib/planner/effort'
import type { Effort } from '@/lib/planner/plan'
import type { Mover, Tie } from './nodes'
import { Positions } from './positions'

/** Every stack takes only the stops that it needs itself, so those joined by a read that would break must go in step. */
export function allAtOnce(movers: readonly Mover[]): Effort {
  const start = new Positions()
  const breaking = new Set<Tie>(
    movers.flatMap((mover) => mover.start.route.flatMap(({ release }) => start.brokenBy(mover, release))),
  )
  const neighbours = ({ readers, producers }: Mover): Mover[] => [
    ...readers.filter((tie) => breaking.has(tie)).map(({ reader }) => reader),
    ...producers.filter((tie) => breaking.has(tie)).map(({ producer }) => producer),
  ]
  const clusters = stronglyConnected(new Set([...breaking].map(({ producer }) => producer)), neighbours)
  return {
    applies: movers.reduce((sum, { start }) => sum + start.route.length, 0),
    waves: movers.reduce((most, { start }) => Math.max(most, start.route.length), 0),
    ...groupSizes(clusters.map((members) => members.length)),
  }
}
