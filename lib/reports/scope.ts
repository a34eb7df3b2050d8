import { closest } from 'fastest-levenshtein'
import { groupBy } from '@/lib/common/collections'
import type { Docs } from '@/lib/common/docs'
import { UserError } from '@/lib/common/errors'
import { plural } from '@/lib/common/text'
import type { Problem } from '@/lib/fleet/model'
import {
  isOpen,
  isRequestMet,
  type Migration,
  type Plan,
  type Progress,
  type Step,
  type StepProgress,
  type Wave,
  withJoinedStacks,
} from '@/lib/planner'
import { type Assessment, planFor, progressOf, type StackAssessment } from '@/lib/upgrades'
import { describeFilter, filterStacks, isFiltered, type StackFilter } from './filter'
import { type Sort, sortStacks } from './sort'

export interface ReportRequest {
  assessment: Assessment
  filter?: StackFilter
  /** The order of the stacks. Without it they are by name. */
  sort?: Sort
  /** Its saved waves and their progress stand in for a fresh plan. The assessment must be for its target. */
  migration?: Migration | null
  /** The fleet is the generated sample. */
  sample?: boolean
  /** For `text`: whether to use terminal colours. */
  colour?: boolean
  /** For `md` and `html`, which then end with the manual's entries for their findings, and link to them. */
  docs?: Docs
}

/** The part of a fleet and of its plan that one report is about. Every format starts from this. */
export class Scope {
  readonly assessment: Assessment
  readonly filter: StackFilter
  readonly migration: Migration | null
  readonly docs: Docs | null
  readonly isSample: boolean
  readonly isFiltered: boolean
  readonly target: string
  readonly stacks: StackAssessment[]
  /** For the whole fleet, whatever the filter. */
  readonly plan: Plan
  readonly progress: Progress | null
  /** Every wave of the plan, with only the steps in scope, so some may be empty. */
  readonly waves: Wave[]
  private readonly ids: ReadonlySet<string> | null
  private readonly progressByStep: ReadonlyMap<Step, StepProgress>
  private stepsByStack: ReadonlyMap<string, Step[]> | undefined

  constructor({ assessment, filter = {}, sort, migration: saved, sample = false, docs }: ReportRequest) {
    const migration = saved ? withJoinedStacks(saved, assessment.view) : null
    this.assessment = assessment
    this.filter = filter
    this.migration = migration
    this.isSample = sample
    this.docs = docs ?? null
    this.isFiltered = isFiltered(filter)
    this.target = assessment.target.text
    if (migration && migration.plan.target !== this.target)
      throw new UserError(`The migration "${migration.name}" is for ${migration.plan.target}, not for ${this.target}.`)
    this.plan = migration?.plan ?? planFor(assessment)
    this.refuseUnknownNames()
    const stacks = filterStacks(assessment, filter, migration)
    this.stacks = sort ? sortStacks(stacks, sort, assessment.target) : stacks
    this.ids = this.isFiltered ? new Set([...stacks.map(({ facts }) => facts.id), ...this.plannedInWaves()]) : null
    this.waves = this.ids ? this.plan.waves.map((wave) => this.narrowed(wave)) : this.plan.waves
    this.progress = migration && progressOf(migration, assessment.view, assessment.target)
    this.progressByStep = new Map(this.progress?.waves.flatMap(({ steps }) => steps.map((one) => [one.step, one])))
  }

  /** '' for the whole fleet. */
  get description(): string {
    return describeFilter(this.filter, this.assessment)
  }

  get unplanned(): Plan['unplanned'] {
    return this.plan.unplanned.filter(({ stack }) => this.includes(stack))
  }

  /** The module releases that the steps in scope wait for. */
  get releases(): Plan['releases'] {
    if (!this.isFiltered) return this.plan.releases
    const actions = this.waves.flatMap(({ steps }) => steps.flatMap((step) => step.actions))
    const awaited = new Set(
      actions.flatMap((action) => (action.kind === 'module' ? `${action.repo} ${action.to}` : [])),
    )
    return this.plan.releases.filter(({ repo, tag }) => awaited.has(`${repo} ${tag}`))
  }

  /** Those of `releases` that no scan has seen yet. A saved plan goes on listing the others. */
  get pendingReleases(): Plan['releases'] {
    return this.releases.filter(({ repo, tag }) => !this.assessment.view.modules.tagOf(repo, tag))
  }

  /** The stack that the report is about, if one was asked for by name. */
  get onlyStack(): StackAssessment | null {
    return (this.filter.stack?.length === 1 && this.stacks.length === 1 && this.stacks[0]) || null
  }

  /** The wave that the report is about, with its steps in scope, if one was asked for. */
  get onlyWave(): Wave | null {
    const [wanted, another] = this.filter.wave ?? []
    return (!another && this.waves.find(({ number }) => String(number) === wanted)) || null
  }

  /** A problem that names no stack may touch any. */
  get problems(): Problem[] {
    const { problems } = this.assessment.view.fleet
    return problems.filter(({ stacks }) => stacks.length === 0 || stacks.some((id) => this.includes(id)))
  }

  /** With no bucket, the summary says once that the states were not read. */
  get problemsToList(): Problem[] {
    return this.problems.filter(({ kind }) => this.assessment.view.hasBucket || kind !== 'code-without-state')
  }

  includes(id: string): boolean {
    return this.ids?.has(id) ?? true
  }

  /** Also for a partner, and for a stack that has left the fleet since the migration was saved. */
  nameOf(id: string): string {
    const { view } = this.assessment
    const saved = this.migration && Object.hasOwn(this.migration.names, id) && this.migration.names[id]
    return view.byId.get(id)?.name ?? (saved || view.nameOf(id))
  }

  /** In order, and in every wave, whatever the filter. */
  stepsOf(id: string): Step[] {
    this.stepsByStack ??= groupBy(
      this.plan.waves.flatMap(({ steps }) => steps),
      ({ stack }) => stack,
    )
    return this.stepsByStack.get(id) ?? []
  }

  /** Null without a migration. */
  progressOf(step: Step): StepProgress | null {
    return this.progressByStep.get(step) ?? null
  }

  isOpen(step: Step): boolean {
    return isOpen(this.progressOf(step))
  }

  /** Without those that are over. */
  waitsOf(step: Step): Step['waitsFor'] {
    return this.progressOf(step)?.openWaits ?? step.waitsFor
  }

  /** The wave's requests that the partners have not met yet. */
  requestsOf({ requests }: Wave): Wave['requests'] {
    return requests.filter((request) => !isRequestMet(this.assessment.view, request))
  }

  /** Those of today's fleet, also for a saved plan. */
  gapsOf(step: Step): Step['gaps'] {
    return (this.progressOf(step) ?? step).gaps
  }

  /** A filter by wave alone also selects the stacks of a saved plan that have left the fleet since. */
  private plannedInWaves(): string[] {
    const { wave: wanted = [], ...others } = this.filter
    if (isFiltered(others)) return []
    const waves = this.plan.waves.filter(({ number }) => wanted.includes(String(number)))
    return waves.flatMap(({ steps }) => steps.map(({ stack }) => stack))
  }

  private narrowed({ number, requests, steps }: Wave): Wave {
    if (this.filter.wave?.length && !this.filter.wave.includes(String(number)))
      return { number, requests: [], steps: [] }
    return {
      number,
      requests: requests.filter(({ stacks }) => stacks.length === 0 || stacks.some((id) => this.includes(id))),
      steps: steps.filter(({ stack }) => this.includes(stack)),
    }
  }

  /** An empty report for a mistyped name would read as "nothing to do". */
  private refuseUnknownNames(): void {
    const { byId, stacks } = this.assessment
    const unknown = this.filter.stack?.filter((wanted) => !byId.has(wanted)) ?? []
    const names = unknown.length > 0 ? stacks.map(({ facts }) => facts.name) : []
    const known = new Set(names)
    const missing = unknown.find((wanted) => !known.has(wanted))
    if (missing !== undefined) {
      const hint = names.length > 0 ? ` The nearest name is "${closest(missing, names)}".` : ''
      throw new UserError(`No stack is called "${missing}".${hint}`)
    }
    for (const wave of this.filter.wave ?? []) if (/^\d/.test(wave)) waveNumbered(this.plan, Number(wave))
  }
}

export function waveNumbered({ waves, target, unplanned }: Plan, number: number): Wave {
  const wave = waves.find((candidate) => candidate.number === number)
  if (!wave) {
    const count = waves.length > 0 ? plural(waves.length, 'wave') : 'no waves'
    const cause = waves.length === 0 && unplanned.length > 0 ? ` ${describeUnplanned(unplanned)}` : ''
    throw new UserError(`There is no wave ${number}: the plan for ${target} has ${count}.${cause}`)
  }
  return wave
}

/** How many stacks a plan leaves out, and the most common reason. */
export function describeUnplanned(unplanned: Plan['unplanned']): string {
  const reasons = [...groupBy(unplanned, ({ reason }) => reason)].sort(([, a], [, b]) => b.length - a.length)
  const others = reasons.length > 1 ? ' `tfleet check` gives the other reasons.' : ''
  return `${plural(unplanned.length, 'stack')} cannot be planned. ${reasons[0]?.[0] ?? ''}${others}`
}
