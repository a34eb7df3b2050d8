import type { FleetView } from '@/lib/analysis'
import { append, groupBy, unique } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import {
  isOpen,
  type Migration,
  type PartnerRequest,
  type Plan,
  type Progress,
  type Step,
  type StepProgress,
  withJoinedStacks,
} from '@/lib/planner'
import { type Assessment, planFor, progressOf } from '@/lib/upgrades'
import { memoize } from './memo'

/** A fresh plan or a saved one, in the form that the page shows both. */
export interface Board {
  plan: Plan
  migration: Migration | null
  progress: Progress | null
  waves: BoardWave[]
  /** Also for a stack that has left the fleet since the plan was saved. */
  nameOf(id: string): string
}

export interface BoardWave {
  number: number
  requests: PartnerRequest[]
  steps: BoardStep[]
  /** The releases that its steps go to, the most common first. */
  destinations: { to: string; count: number }[]
  done: number
  gone: number
  unsafe: number
}

export interface BoardStep {
  step: Step
  name: string
  /** The stacks whose steps wait for this one. */
  clearsWayFor: string[]
  /** Null in a plan that is not saved. */
  progress: StepProgress | null
}

export type Section = BoardWave | 'releases' | 'unplanned'

export const STEP_VIEWS = {
  all: { label: 'All', holds: () => true },
  left: { label: 'To do', holds: ({ progress }) => progress !== null && isOpen(progress) },
  unsafe: { label: 'Not safe', holds: ({ progress }) => (progress?.warnings.length ?? 0) > 0 },
  done: { label: 'Done', holds: ({ progress }) => !!progress?.isDone },
  gone: { label: 'Left the fleet', holds: ({ progress }) => progress?.status === 'gone' },
  awaited: { label: 'Others wait for it', holds: ({ clearsWayFor }) => clearsWayFor.length > 0 },
  changes: { label: 'Needs code changes', holds: ({ step }) => step.actions.some(({ kind }) => kind !== 'pin') },
  destroys: { label: 'Can destroy', holds: ({ step }) => canDestroy(step) },
  gaps: { label: 'With gaps', holds: ({ step, progress }) => (progress ?? step).gaps.length > 0 },
} satisfies Record<string, { label: string; holds(step: BoardStep): boolean }>

export const freshBoard = memoize((assessment: Assessment) => boardOf(assessment.view, planFor(assessment), null))

export function savedBoard(view: FleetView, saved: Migration): Board {
  const migration = withJoinedStacks(saved, view)
  return boardOf(view, migration.plan, migration)
}

function boardOf(view: FleetView, plan: Plan, migration: Migration | null): Board {
  const progress = migration && progressOf(migration, view)
  const ticks = new Map(progress?.waves.flatMap(({ steps }) => steps.map((tick) => [tick.step, tick])))
  const savedNames = new Map(Object.entries(migration?.names ?? {}))
  const nameOf = (id: string): string => view.byId.get(id)?.name ?? savedNames.get(id) ?? view.nameOf(id)
  const waiting = new Map<string, string[]>()
  for (const step of plan.waves.flatMap(({ steps }) => steps))
    for (const { stack, wave } of step.waitsFor) append(waiting, `${wave} ${stack}`, step.stack)
  const waves = plan.waves.map(({ number, requests, steps: planned }): BoardWave => {
    const steps = planned.map((step) => ({
      step,
      name: nameOf(step.stack),
      clearsWayFor: unique(waiting.get(`${number} ${step.stack}`) ?? []),
      progress: ticks.get(step) ?? null,
    }))
    const destinations = [...groupBy(planned, ({ to }) => to)].map(([to, alike]) => ({ to, count: alike.length }))
    return {
      number,
      requests,
      steps,
      destinations: destinations.sort((a, b) => b.count - a.count),
      done: steps.filter(STEP_VIEWS.done.holds).length,
      gone: steps.filter(STEP_VIEWS.gone.holds).length,
      unsafe: steps.filter(STEP_VIEWS.unsafe.holds).length,
    }
  })
  return { plan, migration, progress, waves, nameOf }
}

/** What the URL asks for, if the plan has it; else the first wave with work left. Null for a plan with nothing in it. */
export function sectionOf({ plan, waves, progress }: Board, asked: string | null): Section | null {
  if (asked === 'releases' && plan.releases.length > 0) return asked
  if (plan.unplanned.length > 0 && (asked === 'unplanned' || waves.length === 0)) return 'unplanned'
  const numbered = (wanted: number | null | undefined): BoardWave | undefined =>
    waves.find(({ number }) => number === wanted)
  return numbered(Number(asked)) ?? numbered(progress?.currentWave) ?? waves[0] ?? null
}

export function savedStepsOf({ progress }: Board, stack: string): StepProgress[] {
  return progress?.waves.flatMap(({ steps }) => steps.filter(({ step }) => step.stack === stack)) ?? []
}

export function canDestroy({ actions }: Step): boolean {
  return actions.some((action) => action.kind === 'module' && action.destroys)
}

export function countUnsafe({ waves }: Board): number {
  return waves.reduce((sum, { unsafe }) => sum + unsafe, 0)
}

export function stepViewOf(asked: string | null): keyof typeof STEP_VIEWS {
  return asked !== null && Object.hasOwn(STEP_VIEWS, asked) ? (asked as keyof typeof STEP_VIEWS) : 'all'
}

/** The query is words of the stack's name, or the name of a group. */
export function stepsMatching({ steps }: BoardWave, query: string | null, view: keyof typeof STEP_VIEWS): BoardStep[] {
  const words = (query ?? '').toLowerCase().split(/\s+/)
  return steps.filter(
    (step) =>
      STEP_VIEWS[view].holds(step) &&
      ((!!query && step.step.group === query) || words.every((word) => step.name.toLowerCase().includes(word))),
  )
}

/** The module tags that the wave's steps upgrade to, and that no scan has seen yet. */
export function awaitedTags(view: FleetView, { steps }: BoardWave): string[] {
  const actions = steps.flatMap(({ step }) => step.actions)
  return unique(
    actions.flatMap((action) =>
      action.kind === 'module' && action.awaitsRelease && !view.modules.tagOf(action.repo, action.to)
        ? `${action.repo}@${action.to}`
        : [],
    ),
  )
}

/** What phasing costs and what it buys, in a sentence or two. */
export function weighPhasing({ allAtOnce, phased }: Plan['comparison']): string {
  if (allAtOnce.movingTogether === 0)
    return 'No read forces an order, so upgrading all at once is as safe as upgrading in phases.'
  const costs = [
    phased.waves > allAtOnce.waves && plural(phased.waves - allAtOnce.waves, 'more wave'),
    phased.applies > allAtOnce.applies && plural(phased.applies - allAtOnce.applies, 'more apply', 'more applies'),
  ].filter(Boolean)
  const left =
    phased.movingTogether === 0
      ? 'lets every stack be upgraded on its own'
      : `leaves ${plural(phased.movingTogether, 'stack')} to be upgraded in groups`
  return `All at once, ${plural(allAtOnce.movingTogether, 'stack')} must be upgraded together with others, or reads break. Phasing ${left}, for ${costs.join(' and ') || 'no more work'}.`
}
