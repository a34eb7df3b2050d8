import { groupBy } from '@/lib/common/collections'
import type { Effort, Wave } from './plan'

export function groupSizes(sizes: number[]): Pick<Effort, 'movingTogether' | 'largestGroup'> {
  const groups = sizes.filter((size) => size > 1)
  return {
    movingTogether: groups.reduce((sum, size) => sum + size, 0),
    largestGroup: groups.reduce((most, size) => Math.max(most, size), 0),
  }
}

export function phased(waves: readonly Wave[]): Effort {
  const steps = waves.flatMap((wave) => wave.steps)
  const groups = groupBy(
    steps.filter(({ group, sharedLine }) => group && !sharedLine),
    ({ group }) => group,
  )
  return {
    applies: steps.length,
    waves: waves.length,
    ...groupSizes([...groups.values()].map((members) => members.length)),
  }
}
