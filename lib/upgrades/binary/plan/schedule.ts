import { groupBy, required } from '@/lib/common/collections'
import { scheduleWaves } from '@/lib/planner/schedule'
import type { PlannedMove } from './positions'
import { isKept, type Task } from './prune'

/** The most urgent tasks go first, which is also an order in which every task follows what it needs. */
export function schedule(tasks: readonly Task[], maxWaveSize?: number): PlannedMove[][] {
  const byUrgency = tasks.toSorted((a, b) => a.deadline - b.deadline)
  const groups = groupBy(byUrgency, (task) => task.move.group ?? task).values()
  const takesRoom = ({ move }: Task): boolean => move.mover.reader.profile !== null
  return scheduleWaves(groups, { predecessorsOf, takesRoom, maxWaveSize }).map((wave) => wave.map(({ move }) => move))
}

function predecessorsOf(task: Task): Task[] {
  const own = task.itinerary.slice(0, task.itinerary.indexOf(task)).filter(isKept)
  const standIn = (need: Task): Task => required(need.itinerary.slice(need.itinerary.indexOf(need)).find(isKept))
  return [...own, ...task.needs.map(standIn)]
}
