import { groupBy, required } from '@/lib/common/collections'
import type { PlannedMove } from './positions'
import { isKept, type Task } from './prune'

/**
 * Puts each task in the first wave that comes after all that it needs and has room for it. The most urgent go first,
 * which is also an order in which every task follows what it needs.
 */
export function schedule(tasks: readonly Task[], limit = Infinity): PlannedMove[][] {
  const waves: PlannedMove[][] = []
  const sizes: number[] = []
  /** For a full wave: a later one to try. */
  const skips: number[] = []
  const waveOf = new Map<Task, number>()
  const byUrgency = [...tasks].sort((a, b) => a.deadline - b.deadline)
  for (const together of groupBy(byUrgency, (task) => task.move.group ?? task).values()) {
    // A partner's move is only a request, and takes no room.
    const size = together.filter(({ move }) => move.mover.reader.profile).length
    const first = together.flatMap(predecessorsOf).reduce((most, it) => Math.max(most, required(waveOf.get(it)) + 1), 0)
    let index = first
    // A group larger than the limit gets a wave of its own.
    while (size > 0 && sizes[index] && required(sizes[index]) + size > limit) index = skips[index] ?? index + 1
    if (size === 1 && index > first) skips[first] = index
    sizes[index] = (sizes[index] ?? 0) + size
    for (const task of together) {
      ;(waves[index] ??= []).push(task.move)
      waveOf.set(task, index)
    }
  }
  return waves
}

function predecessorsOf(task: Task): Task[] {
  const own = task.itinerary.slice(0, task.itinerary.indexOf(task)).filter(isKept)
  const standIn = (need: Task): Task => required(need.itinerary.slice(need.itinerary.indexOf(need)).find(isKept))
  return [...own, ...task.needs.map(standIn)]
}
