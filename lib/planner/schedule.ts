import { required } from '@/lib/common/collections'

export interface Scheduling<Task> {
  /** The tasks that must be in an earlier wave. */
  predecessorsOf(task: Task): Task[]
  /** False for a request to a partner, which does not count towards the size of a wave. */
  takesRoom(task: Task): boolean
  maxWaveSize?: number
}

/**
 * Puts each group of tasks in the first wave that comes after all that it needs and has room for it.
 * @param groups tasks that must share a wave, most often one; each comes after its predecessors
 */
export function scheduleWaves<Task>(groups: Iterable<Task[]>, scheduling: Scheduling<Task>): Task[][] {
  const { predecessorsOf, takesRoom, maxWaveSize = Infinity } = scheduling
  const waves: Task[][] = []
  const sizes: number[] = []
  /** For a full wave: a later one to try. */
  const skips: number[] = []
  const waveOf = new Map<Task, number>()
  for (const together of groups) {
    const size = together.filter(takesRoom).length
    const first = together.flatMap(predecessorsOf).reduce((most, it) => Math.max(most, required(waveOf.get(it)) + 1), 0)
    let index = first
    // A group larger than the limit gets a wave of its own.
    while (size > 0 && sizes[index] && required(sizes[index]) + size > maxWaveSize) index = skips[index] ?? index + 1
    if (size === 1 && index > first) skips[first] = index
    sizes[index] = (sizes[index] ?? 0) + size
    for (const task of together) {
      ;(waves[index] ??= []).push(task)
      waveOf.set(task, index)
    }
  }
  return waves
}
