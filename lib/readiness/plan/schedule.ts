import { groupBy } from '@/lib/common/collections'
import type { Mover } from './movers'
import type { PlannedMove } from './simulation'

/**
 * Spreads the moves so that no wave has more than `limit`. A move stays after every earlier move of its own and
 * of its neighbours, so each read passes only through states that the unlimited plan passes through too.
 */
export function limitWaves(waves: PlannedMove[][], limit: number): PlannedMove[][] {
  const result: PlannedMove[][] = []
  const sizes: number[] = []
  const lastWave = new Map<Mover, number>()
  let firstOpen = 0
  for (const wave of waves) {
    const placed: [Mover, number][] = []
    for (const together of groupBy(wave, (move) => move.group ?? move).values()) {
      const size = together.filter(({ mover }) => mover.reader.profile).length
      let index = firstOpen
      for (const { mover } of together) {
        const related = [
          mover,
          ...mover.readers.map(({ reader }) => reader),
          ...mover.producers.map(({ producer }) => producer),
        ]
        for (const other of related) index = Math.max(index, (lastWave.get(other) ?? -1) + 1)
      }
      // A group larger than the limit gets a wave of its own.
      while (sizes[index] && (sizes[index] ?? 0) + size > limit) index++
      result[index] = (result[index] ?? []).concat(together)
      sizes[index] = (sizes[index] ?? 0) + size
      while ((sizes[firstOpen] ?? 0) >= limit) firstOpen++
      for (const { mover } of together) placed.push([mover, index])
    }
    for (const [mover, index] of placed) lastWave.set(mover, index)
  }
  return result
}
