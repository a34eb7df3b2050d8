import { append, groupBy, required, unique } from '@/lib/common/collections'
import { stronglyConnected } from '@/lib/common/components'
import { describeEvidence } from '@/lib/fleet/evidence'
import type { FileEvidence } from '@/lib/fleet/model'
import { phased } from '@/lib/planner/effort'
import { asReason, heldBySharedLine } from '@/lib/planner/groups'
import { holdOn } from '@/lib/planner/holds'
import { phasesOf } from '@/lib/planner/phases'
import type { Plan, Step, Wave } from '@/lib/planner/plan'
import { scheduleWaves, type Scheduling } from '@/lib/planner/schedule'
import type { StackAssessment } from './judge'
import type { Assessment } from './target'

/** How one stack gets to the target. */
export interface StackRoute {
  /** In order, each in a wave of its own. */
  steps: Pick<Step, 'from' | 'to' | 'purpose' | 'reason' | 'actions'>[]
  /** The lines of its repo that choose its version. Stacks with one in common take each version in one wave. */
  lines: FileEvidence[]
}

interface Routed extends StackRoute {
  stack: StackAssessment
}

/** Stacks that are joined by shared lines, or one stack alone. */
interface Unit {
  members: Routed[]
  sharedLine: FileEvidence | undefined
}

/**
 * A plan for a kind of target whose upgrades cannot break a read, and so need no search for an order. It follows holds,
 * the scope, the order of environments and the wave size.
 * @param routeOf for each stack that is not done: its route or, as a clause, why it has none, and its lines even then
 */
export function planInOrder(
  assessment: Assessment,
  routeOf: (stack: StackAssessment) => StackRoute & { obstacle?: string },
): Plan {
  const { view, target, stacks } = assessment
  const obstacles = new Map<StackAssessment, string>()
  const routed = stacks
    .filter(({ verdict }) => verdict !== 'done')
    .map((stack) => {
      const route = routeOf(stack)
      const obstacle = stack.facts.isRetired
        ? 'it is retired in tfleet.yaml'
        : (holdOn(view, stack.facts) ?? route.obstacle)
      if (obstacle) obstacles.set(stack, obstacle)
      return { ...route, stack }
    })

  const isInScope = ({ stack }: Routed): boolean => view.selections.isInScope(stack.facts.stack)
  const unplanned: Plan['unplanned'] = []
  const units = unitsOf(routed).filter(({ members, sharedLine }) => {
    const held = members.find(({ stack }) => obstacles.has(stack))?.stack
    if (!held) return members.some(isInScope)
    for (const { stack } of members.filter(isInScope)) {
      const cause =
        obstacles.get(stack) ?? heldBySharedLine(required(sharedLine), held.facts.name, required(obstacles.get(held)))
      unplanned.push({ stack: stack.facts.id, reason: asReason(cause) })
    }
    return false
  })

  const waves = wavesOf(assessment, units)
  const effort = phased(waves)
  const longestRoute = routed.reduce((most, { steps }) => Math.max(most, steps.length), 0)
  return {
    target: target.text,
    releases: [],
    waves,
    unplanned,
    notes: [],
    comparison: { allAtOnce: { ...effort, waves: Math.min(effort.waves, longestRoute) }, phased: effort },
  }
}

function unitsOf(routed: Routed[]): Unit[] {
  const keyOf = (line: FileEvidence): string => `${line.repo}\n${describeEvidence(line)}`
  const byLine = new Map<string, Routed[]>()
  for (const route of routed) for (const key of unique(route.lines.map(keyOf))) append(byLine, key, route)
  // Lines are nodes too, so that a line of thousands of stacks does not join each with each.
  const components = stronglyConnected<Routed | string>(routed, (node) =>
    typeof node === 'string' ? required(byLine.get(node)) : node.lines.map(keyOf),
  )
  return components.map((nodes) => {
    const members = nodes.filter((node) => typeof node !== 'string')
    const sharedLine = members
      .flatMap(({ lines }) => lines)
      .find((line) => required(byLine.get(keyOf(line))).length > 1)
    return { members, sharedLine }
  })
}

function wavesOf({ view, target, stacks }: Assessment, units: Unit[]): Wave[] {
  const previous = new Map<Step, Step[]>()
  let groupCount = 0
  const groupsOf = ({ members, sharedLine }: Unit): Step[][] => {
    const steps = members.flatMap((member) => {
      const own = member.steps.map((step) => stepOf(member.stack, step))
      for (const [index, step] of own.entries()) previous.set(step, own.slice(Math.max(0, index - 1), index))
      return own
    })
    const byVersion = [...groupBy(steps, ({ to }) => to)].sort(([a], [b]) => target.compareVersions(a, b))
    for (const [, together] of byVersion.filter(([, same]) => same.length > 1)) {
      const group = `group-${++groupCount}`
      for (const step of together) Object.assign(step, { group, sharedLine })
    }
    return byVersion.map(([, together]) => together)
  }

  const scheduling: Scheduling<Step> = {
    predecessorsOf: (step) => required(previous.get(step)),
    takesRoom: () => true,
    maxWaveSize: view.policy.plan.max_wave_size,
  }
  const position = new Map(stacks.map(({ facts }, index) => [facts.id, index]))
  return phasesOf(units, ({ members }) => members.map(({ stack }) => stack.facts), view.policy)
    .flatMap((phase) => scheduleWaves(phase.flatMap(groupsOf), scheduling))
    .map((steps, index) => ({
      number: index + 1,
      requests: [],
      steps: steps
        .map((step) => ({ ...step, wave: index + 1 }))
        .sort((a, b) => required(position.get(a.stack)) - required(position.get(b.stack))),
    }))
}

function stepOf({ facts: { id }, findings }: StackAssessment, step: StackRoute['steps'][number]): Step {
  const gaps = findings.filter(({ severity }) => severity === 'gap').map(({ rule, message }) => ({ rule, message }))
  return { id: `${id}@${step.to}`, wave: 0, stack: id, group: null, waitsFor: [], gaps, ...step }
}
