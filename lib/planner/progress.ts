import type { FleetView } from '@/lib/analysis/fleet-view'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import type { Migration } from './migration'
import { isRequestMet } from './partner-requests'
import type { PartnerRequest, Plan, Step } from './plan'

/** `pinned`: the code says so. `confirmed`: the state does. `gone`: the stack has left the fleet. */
export type StepStatus = 'todo' | 'pinned' | 'confirmed' | 'gone'

export interface StepProgress {
  step: Step
  status: StepStatus
  /**
   * The step is complete. An apply with no changes does not update the state, so a changed pin is enough, except for a
   * required intermediate upgrade.
   */
  isDone: boolean
  /** Why it is not safe as planned. */
  warnings: string[]
  /** Some of those have come up since the plan was saved. */
  isNewlyUnsafe: boolean
  /** Those of the step's `waitsFor` that are not over. */
  openWaits: Step['waitsFor']
  /** Those of today's fleet. The step's own are from when the plan was made. */
  gaps: Step['gaps']
}

export interface Progress {
  waves: { number: number; steps: StepProgress[] }[]
  total: number
  done: number
  /** Steps whose stack has left the fleet. They are neither done nor open. */
  gone: number
  /** The first wave with work left; null when there is none. */
  currentWave: number | null
  /** Stacks that need the upgrade and are in no step, because they appeared after the plan was saved. */
  newStacks: string[]
}

/** Whether there is still something to do for it. In a plan that is not saved, there always is. */
export function isOpen(progress: StepProgress | null): boolean {
  return !progress || (!progress.isDone && progress.status !== 'gone')
}

/** One word for what a team must know of a step. `status` alone does not say it, since a pinned step can be any of three. */
export function stateOfStep({ status, isDone, warnings }: StepProgress): 'unsafe' | 'done' | 'gone' | 'open' {
  if (warnings.length > 0) return 'unsafe'
  return isDone ? 'done' : status === 'gone' ? 'gone' : 'open'
}

export function unsafeLabel({ isNewlyUnsafe }: StepProgress): string {
  return isNewlyUnsafe ? 'No longer safe' : 'Not safe yet'
}

/** What one kind of target knows about its steps. One checker serves one pass over a plan, wave by wave. */
export interface StepChecker {
  statusOf(step: Step, facts: StackFacts): StepStatus
  /** Whether a step that only the code shows counts as done. */
  isPinEnough(step: Step, facts: StackFacts): boolean
  gapsOf(facts: StackFacts): Step['gaps']
  /** Whether the stack still needs the upgrade. */
  isBehind(facts: StackFacts): boolean
  /** Tries what is left of the next wave on today's fleet, and gives the warnings for each step. */
  takeWave(requests: readonly PartnerRequest[], steps: readonly Step[]): Map<Step, string[]>
  /** For a step whose pin is in place: why it must not be applied yet. */
  brokenIfAppliedNow(step: Step): string[]
}

/** Marks the steps of a saved plan that today's fleet shows as done, and simulates the remaining ones on that fleet. */
export function trackProgress(
  { plan, names, knownWarnings = {} }: Pick<Migration, 'plan' | 'names' | 'knownWarnings'>,
  view: FleetView,
  checker: StepChecker,
): Progress {
  const waves = plan.waves.map(({ number, requests, steps: planned }) => {
    const steps = planned.map((step) => tick(step, view.byId.get(step.stack), checker))
    const remaining = steps.filter(({ status }) => status === 'todo' || status === 'pinned')
    const warnings = checker.takeWave(
      requests,
      remaining.map(({ step }) => step),
    )
    for (const progress of remaining) {
      const early = progress.status === 'pinned' ? checker.brokenIfAppliedNow(progress.step) : []
      progress.isDone &&= early.length === 0
      progress.warnings = [...(early.length > 0 ? early : (warnings.get(progress.step) ?? [])), ...newGaps(progress)]
      const known = knownWarnings[progress.step.id]
      progress.isNewlyUnsafe = progress.warnings.some((warning) => !known?.includes(warning))
    }
    return { number, steps }
  })

  const all = waves.flatMap(({ steps }) => steps)
  tickWaits(all, plan, view)
  const isNew = (facts: StackFacts): boolean =>
    !Object.hasOwn(names, facts.id) && view.selections.isInScope(facts.stack) && checker.isBehind(facts)
  return {
    waves,
    total: all.length,
    done: all.filter(({ isDone }) => isDone).length,
    gone: all.filter(({ status }) => status === 'gone').length,
    currentWave: waves.find(({ steps }) => steps.some(isOpen))?.number ?? null,
    newStacks: view.stackFacts.filter(isNew).map(({ id }) => id),
  }
}

/** A wait is over once the awaited step is done or its stack is gone, or once the partner has the version. */
function tickWaits(steps: StepProgress[], { waves }: Plan, view: FleetView): void {
  const openSteps = new Set(steps.filter(isOpen).map(({ step }) => `${step.wave} ${step.stack}`))
  const unmet = waves.flatMap(({ requests }) => requests).filter((request) => !isRequestMet(view, request))
  for (const progress of steps) {
    const { stack, waitsFor } = progress.step
    progress.openWaits = waitsFor.filter(
      (wait) =>
        openSteps.has(`${wait.wave} ${wait.stack}`) ||
        unmet.some(({ partner, stacks }) => wait.stack === `partner:${partner}` && stacks.includes(stack)),
    )
  }
}

const UNCHECKED: Pick<StepProgress, 'warnings' | 'isNewlyUnsafe' | 'openWaits'> = {
  warnings: [],
  isNewlyUnsafe: false,
  openWaits: [],
}

function tick(step: Step, facts: StackFacts | undefined, checker: StepChecker): StepProgress {
  if (!facts) return { step, status: 'gone', isDone: false, ...UNCHECKED, gaps: [] }
  const status = checker.statusOf(step, facts)
  const isDone = status === 'confirmed' || (status === 'pinned' && checker.isPinEnough(step, facts))
  const gaps = isDone ? [] : checker.gapsOf(facts).map(({ rule, message }) => ({ rule, message }))
  return { step, status, isDone, ...UNCHECKED, gaps }
}

function newGaps({ step, gaps }: StepProgress): string[] {
  const known = new Set(step.gaps.map(({ rule }) => rule))
  return gaps.filter(({ rule }) => !known.has(rule)).map(({ message }) => `It has a new gap: ${message}`)
}
