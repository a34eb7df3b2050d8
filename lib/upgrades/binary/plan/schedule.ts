import { groupBy, required } from '@/lib/common/collections'
import { scheduleWaves } from '@/lib/planner/schedule'
import type { PlannedUpgrade } from './positions'
import { isKept, type Task } from './prune'

/** The most urgent tasks go first, which is also an order in which every task follows what it needs. */
export function schedule(tasks: readonly Task[], maxWaveSize?: number): PlannedUpgrade[][] {
  const byUrgency = tasks.toSorted((a, b) => a.deadline - b.deadline)
  const groups = groupBy(byUrgency, (task) => task.upgrade.group ?? task).values()
  const takesRoom = ({ upgrade }: Task): boolean => upgrade.node.facts !== null
  return scheduleWaves(groups, { predecessorsOf, takesRoom, maxWaveSize }).map((wave) =>
    wave.map(({ upgrade }) => upgrade),
  )
}

function predecessorsOf(task: Task): Task[] {
  const own = task.tasksOfNode.slice(0, task.tasksOfNode.indexOf(task)).filter(isKept)
  const standIn = (need: Task): Task => required(need.tasksOfNode.slice(need.tasksOfNode.indexOf(need)).find(isKept))
  return [...own, ...task.needs.map(standIn)]
}
