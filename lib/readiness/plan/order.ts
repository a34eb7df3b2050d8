import { groupBy, required } from '@/lib/common/collections'
import { stronglyConnected } from '@/lib/common/components'
import type { Policy } from '@/lib/config/policy'
import { formatRelease } from '@/lib/terraform/version'
import { isSelected } from '../selection'
import type { Mover } from './movers'
import { Positions } from './positions'
import { type PlannedMove, Simulation } from './simulation'

export interface Ordering {
  /** Each phase's waves. A phase starts when the one before has ended. */
  phases: PlannedMove[][][]
  stuck: Map<Mover, string>
}

export function orderMoves(movers: readonly Mover[], policy: Policy): Ordering {
  const { scope, environment_order: environments } = policy.plan
  const stuck = new Map<Mover, string>()
  const wanted = movers.filter(
    ({ reader: { profile }, route }) => profile && route.length > 0 && (!scope || isSelected(scope, profile.stack)),
  )
  const rankOf = ({ reader }: Mover): number => {
    const rank = environments.indexOf(reader.profile?.environment ?? '')
    return rank < 0 ? environments.length : rank
  }
  const positions = new Positions()
  const phases = [...groupBy(wanted, rankOf)]
    .sort(([a], [b]) => a - b)
    .map(([, goals]) => {
      const waves = planPhase(positions, movers, new Set(goals), stuck)
      for (const { mover, to } of waves.flat()) positions.move(mover, to.at)
      return waves
    })
  return { phases, stuck }
}

/** The fewest waves come first, and then the fewest applies within that many waves. */
function planPhase(
  start: Positions,
  movers: readonly Mover[],
  goals: Set<Mover>,
  stuck: Map<Mover, string>,
): PlannedMove[][] {
  const eager = new Simulation(new Positions(start), movers, goals, true)
  const eagerWaves = eager.run()
  if (eager.stuck.length > 0) {
    // Nobody is sent halfway for the sake of a stack that cannot arrive.
    for (const [mover, reason] of explainStuck(eager, start)) stuck.set(mover, reason)
    return planPhase(start, movers, new Set([...goals].filter((goal) => !stuck.has(goal))), stuck)
  }
  const hasHops = eagerWaves.some((wave) => wave.some(({ from, to }) => from.route === to.route))
  if (!hasHops) return eagerWaves

  const lazy = new Simulation(new Positions(start), movers, goals, false)
  const lazyWaves = lazy.run(eagerWaves.length)
  const neighbours = ({ readers, producers }: Mover): Mover[] => [
    ...readers.map(({ reader }) => reader),
    ...producers.map(({ producer }) => producer),
  ]
  const clusterOf = new Map(
    stronglyConnected(movers, neighbours).flatMap((members, index) =>
      members.map((member) => [member, index] as const),
    ),
  )
  const countsOf = (waves: PlannedMove[][]): Map<number | undefined, PlannedMove[]> =>
    groupBy(waves.flat(), ({ mover }) => clusterOf.get(mover))
  const [eagerMoves, lazyMoves] = [countsOf(eagerWaves), countsOf(lazyWaves)]
  const late = new Set(lazy.stuck.map((mover) => clusterOf.get(mover)))
  const goesLazily = ({ mover }: PlannedMove): boolean => {
    const cluster = clusterOf.get(mover)
    return !late.has(cluster) && (lazyMoves.get(cluster)?.length ?? 0) < (eagerMoves.get(cluster)?.length ?? 0)
  }
  return eagerWaves
    .map((wave, index) => [...wave.filter((move) => !goesLazily(move)), ...(lazyWaves[index] ?? []).filter(goesLazily)])
    .filter((wave) => wave.length > 0)
}

function explainStuck(simulation: Simulation, start: Positions): [Mover, string][] {
  return simulation.stuck.map((mover) => {
    const blockers = simulation.blockersOf(mover)
    const blocker = blockers.find(({ frozenBecause }) => frozenBecause) ?? blockers[0]
    if (!blocker)
      return [
        mover,
        `${formatRelease(required(start.nextStop(mover)))} cannot read what its producers would hold by then`,
      ]
    const why = blocker.frozenBecause ?? 'no available release lets it move safely'
    return [mover, `its reader \`${blocker.reader.name}\` would break, and cannot move first: ${why}`]
  })
}
