import { isSelected } from '@/lib/analysis/selection'
import { groupBy, required } from '@/lib/common/collections'
import type { Policy } from '@/lib/config/policy'
import { formatRelease } from '@/lib/terraform/version'
import type { Mover } from './nodes'
import { isHop, type PlannedMove, Positions } from './positions'
import { prune, type Task } from './prune'
import { schedule } from './schedule'
import { Simulation } from './simulation'

export interface Ordering {
  waves: PlannedMove[][]
  /** The stacks in scope that no order brings to the target, with the cause. */
  stuck: Map<Mover, string>
  /** Where everyone stands after the last wave. */
  positions: Positions
}

interface Attempt {
  tasks: Task[]
  waveCount: number
  stuck: [Mover, string][]
}

/** Plans one environment after another. Each takes along as much of the later ones as its reads force. */
export function orderMoves(movers: readonly Mover[], policy: Policy): Ordering {
  const { scope, environment_order: environments, max_wave_size: limit } = policy.plan
  const wanted = movers.filter(
    ({ reader: { profile }, start }) =>
      profile && start.route.length > 0 && (!scope || isSelected(scope, profile.stack)),
  )
  const rankOf = ({ reader }: Mover): number => {
    const rank = environments.indexOf(reader.profile?.environment ?? '')
    return rank < 0 ? environments.length : rank
  }
  const positions = new Positions()
  const stuck = new Map<Mover, string>()
  const waves = [...groupBy(wanted, rankOf)]
    .sort(([a], [b]) => a - b)
    .flatMap(([, goals]) => {
      const best = planPhase(positions, new Set(goals))
      for (const [mover, reason] of best.stuck) stuck.set(mover, reason)
      return schedule(best.tasks, limit).map((wave) =>
        wave.map(({ mover, to, group }) => positions.move(mover, to.at, group)),
      )
    })
  return { waves, stuck, positions }
}

/** The fewest waves come first, and then the fewest applies within that many waves. */
function planPhase(start: Positions, goals: ReadonlySet<Mover>): Attempt {
  const inPlay = new Set(goals)
  for (const { readers } of inPlay) for (const { reader } of readers) if (!reader.frozenBecause) inPlay.add(reader)
  const attempt = (isPatient: boolean): Attempt => {
    const positions = new Positions(start)
    const waves = new Simulation(positions, goals, inPlay, isPatient).run()
    const isStuck = (goal: Mover): boolean => positions.nextStop(goal) !== undefined
    // Nobody is sent halfway for the sake of a stack that cannot arrive.
    const tasks = prune(
      waves,
      [...goals].filter((goal) => !isStuck(goal)),
    )
    return {
      tasks,
      waveCount: tasks.reduce((most, { deadline }) => Math.max(most, deadline), 0),
      stuck: [...goals].filter(isStuck).map((goal) => [goal, whyStuck(goal, positions)]),
    }
  }
  const eager = attempt(false)
  if (!eager.tasks.some(({ move }) => move.group && isHop(move))) return eager
  const patient = attempt(true)
  const isBetter = patient.waveCount <= eager.waveCount && patient.tasks.length < eager.tasks.length
  return isBetter && patient.stuck.length <= eager.stuck.length ? patient : eager
}

function whyStuck(mover: Mover, positions: Positions): string {
  const stop = required(positions.nextStop(mover))
  const blockers = positions.brokenBy(mover, stop).map(({ reader }) => reader)
  const blocker = blockers.find(({ frozenBecause }) => frozenBecause) ?? blockers[0]
  if (!blocker) return `${formatRelease(stop)} cannot read what its producers would hold by then`
  const own = positions.nextStop(blocker)
  const holder = own && positions.brokenBy(blocker, own).find(({ reader }) => reader !== mover)?.reader
  const why =
    blocker.frozenBecause ??
    (holder ? `it waits for its own reader \`${holder.reader.name}\`` : 'no available release lets it move safely')
  return `its reader \`${blocker.reader.name}\` would break, and cannot move first: ${why}`
}
