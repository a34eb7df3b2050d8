import { append, groupBy, required } from '@/lib/common/collections'
import { stronglyConnected } from '@/lib/common/components'
import type { Mover } from './nodes'
import { isHop, type PlannedMove, survives } from './positions'

/** A move of the simulation, and what must come before it. */
export interface Task {
  move: PlannedMove
  /** The wave in which the simulation made it. It cannot be made sooner. */
  earliest: number
  /** The last wave that it may be in. Infinity while nothing needs it. */
  deadline: number
  /** All the tasks of its mover, in order. */
  itinerary: Task[]
  /** Each of these, or a later task of the same mover, must be in an earlier wave. */
  needs: Task[]
}

/**
 * Keeps only the moves that the arriving goals need, and keeps the number of waves.
 *
 * It works back from the last wave, producers first. Where a reader can take a stop of its own early enough, its hop
 * is dropped. Finding the very fewest hops is a covering problem, so this is a greedy choice.
 */
export function prune(waves: PlannedMove[][], arriving: readonly Mover[]): Task[] {
  const itineraries = tasksOf(waves)
  const tasks = [...itineraries.values()].flat()
  const mates = groupBy(tasks, ({ move }) => move.group)
  const lastTasks = arriving.flatMap((mover) => itineraries.get(mover)?.at(-1) ?? [])
  const lastWave = lastTasks.reduce((most, { earliest }) => Math.max(most, earliest), 0)
  for (const task of lastTasks) task.deadline = lastWave

  const requests = new Map<Mover, Map<Task, number>>()
  const announced = new Map<Task, number>()
  const groupDeadlines = new Map<readonly Mover[], number>()
  const readersOf = ({ readers }: Mover): Mover[] => readers.map(({ reader }) => reader)
  const pending = new Set(stronglyConnected(itineraries.keys(), readersOf).flat().reverse())
  // A Set visits what is added while it is walked, so a mover on a cycle comes round again.
  for (const mover of pending) {
    pending.delete(mover)
    const itinerary = itineraries.get(mover) ?? []
    settle(itinerary, requests.get(mover))
    for (const task of itinerary.filter((it) => it.deadline < (announced.get(it) ?? Infinity))) {
      announced.set(task, task.deadline)
      for (const need of task.needs) {
        const asked = requests.get(need.move.mover) ?? new Map<Task, number>()
        requests.set(need.move.mover, asked.set(need, Math.min(asked.get(need) ?? Infinity, task.deadline - 1)))
        pending.add(need.move.mover)
      }
      const { group } = task.move
      if (!group || task.deadline >= (groupDeadlines.get(group) ?? Infinity)) continue
      groupDeadlines.set(group, task.deadline)
      for (const mate of required(mates.get(group))) {
        mate.deadline = Math.min(mate.deadline, task.deadline)
        pending.add(mate.move.mover)
      }
    }
  }
  return tasks.filter(isKept)
}

export function isKept({ deadline }: Task): boolean {
  return deadline < Infinity
}

function tasksOf(waves: PlannedMove[][]): Map<Mover, Task[]> {
  const itineraries = new Map<Mover, Task[]>()
  for (const [index, wave] of waves.entries()) {
    for (const move of wave)
      append(itineraries, move.mover, { move, earliest: index + 1, deadline: Infinity, itinerary: [], needs: [] })
  }
  for (const [mover, itinerary] of itineraries) {
    for (const task of itinerary) {
      const { to, group } = task.move
      task.itinerary = itinerary
      task.needs = mover.readers.flatMap((tie) => {
        const need = itineraries.get(tie.reader)?.findLast(({ move }) => !survives(move.from, to.traits, tie))
        return need && !(group && need.move.group === group) ? [need] : []
      })
    }
  }
  return itineraries
}

/** Sets one mover's deadlines so that it has made each requested move, or a later one, by the requested wave. */
function settle(itinerary: Task[], requests: Map<Task, number> | undefined): void {
  let following = Infinity
  for (const [index, task] of [...itinerary.entries()].reverse()) {
    if (following < Infinity && (isKept(task) || !isHop(task.move)))
      task.deadline = Math.min(task.deadline, following - 1)
    const due = requests?.get(task) ?? Infinity
    const fromHere = itinerary.slice(index)
    if (!fromHere.some(({ deadline }) => deadline <= due)) {
      const chosen = fromHere.find((it) => isKept(it) && it.earliest <= due) ?? task
      chosen.deadline = chosen === task ? Math.min(due, following - 1) : due
    }
    following = Math.min(...fromHere.map(({ deadline }) => deadline))
  }
}
