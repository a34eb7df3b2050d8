import { groupBy } from '@/lib/common/collections'
import { stronglyConnected } from '@/lib/common/components'
import type { Mover, Tie } from './movers'
import { Positions } from './positions'
import type { Effort, Wave } from './types'

function groupSizes(sizes: number[]): Pick<Effort, 'movingTogether' | 'largestGroup'> {
  const groups = sizes.filter((size) => size > 1)
  return {
    movingTogether: groups.reduce((sum, size) => sum + size, 0),
    largestGroup: groups.reduce((most, size) => Math.max(most, size), 0),
  }
}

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

export function phased(waves: readonly Wave[]): Effort {
  const steps = waves.flatMap((wave) => wave.steps)
  const groups = groupBy(
    steps.filter(({ group }) => group),
    ({ group }) => group,
  )
  return {
    applies: steps.length,
    waves: waves.length,
    ...groupSizes([...groups.values()].map((members) => members.length)),
  }
}
