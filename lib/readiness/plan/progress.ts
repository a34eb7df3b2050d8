import { groupBy } from '@/lib/common/collections'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { READ_RULES, type StateTraits } from '@/lib/terraform/compatibility/state-reads'
import { formatRelease, type Release, releaseFrom } from '@/lib/terraform/version'
import type { FleetView } from '../fleet-view'
import { refusalsIn } from '../modules/admission'
import type { Profile, Reader } from '../profile'
import { eitherOf, failureOf } from '../traits'
import { hasReached } from '../versions'
import type { Migration } from './migration'
import { isWaived } from './movers'
import type { Step } from './types'

/** `pinned`: the code says so. `confirmed`: the state does. `gone`: the stack has left the fleet. */
export type StepStatus = 'todo' | 'pinned' | 'confirmed' | 'gone'

export interface StepProgress {
  step: Step
  status: StepStatus
  /** Nothing more is asked of it. An apply with no changes leaves no trace, so a pin is enough, except at a required stop. */
  isDone: boolean
  /** Why it is no longer safe as planned. */
  warnings: string[]
}

export interface Progress {
  waves: { number: number; steps: StepProgress[] }[]
  total: number
  done: number
  /** The first wave with work left; null when there is none. */
  currentWave: number | null
  /** Stacks that need the move and are in no step, as they came later. */
  newStacks: string[]
}

/** Ticks off a saved plan against today's fleet, and tries its remaining steps on that fleet. */
export function progressOf({ plan, names }: Migration, view: FleetView): Progress {
  const waves = plan.waves.map(({ number, steps }) => ({
    number,
    steps: steps.map((step) => tick(step, view.byId.get(step.stack))),
  }))
  const rehearsal = new Rehearsal(
    view,
    waves.flatMap(({ steps }) => steps.map(({ step }) => step)),
  )
  for (const [index, { steps }] of waves.entries()) {
    for (const { partner, to } of plan.waves[index]?.requests ?? []) rehearsal.movePartner(partner, releaseFrom(to))
    rehearsal.takeWave(steps.filter(({ status }) => status === 'todo' || status === 'pinned'))
  }
  const all = waves.flatMap(({ steps }) => steps)
  const target = releaseFrom(plan.target)
  const isNew = ({ id, versions }: Profile): boolean =>
    !Object.hasOwn(names, id) && !view.policy.plan.scope && !hasReached(versions.release, target)
  return {
    waves,
    total: all.length,
    done: all.filter(({ isDone }) => isDone).length,
    currentWave: waves.find(({ steps }) => steps.some(({ isDone }) => !isDone))?.number ?? null,
    newStacks: view.profiles.filter(isNew).map(({ id }) => id),
  }
}

function tick(step: Step, profile: Profile | undefined): StepProgress {
  if (!profile) return { step, status: 'gone', isDone: true, warnings: [] }
  const to = releaseFrom(step.to)
  const { release, basis, stateRelease } = profile.versions
  // Once a stack is on OpenTofu, its Terraform stops lie behind it.
  const isPast = (current: Release | null): boolean =>
    hasReached(current, to) || (step.purpose !== 'target' && current?.tool === 'opentofu' && to.tool === 'terraform')
  const awaitsRewrite =
    (profile.stack.state?.summary?.legacyProviders.length ?? 0) > 0 && to.version.startsWith('0.13.')
  const isMended = step.purpose !== 'repair' || !profile.code || refusalsIn(profile.code, to).length === 0
  if (isPast(stateRelease) && !awaitsRewrite && isMended)
    return { step, status: 'confirmed', isDone: true, warnings: [] }
  const isPinned = basis !== 'state' && isPast(release) && isMended
  const skipsRewrite =
    (profile.stack.state?.summary?.legacyProviders.length ?? 0) > 0 && holds('refusesLegacyProviders', to)
  return {
    step,
    status: isPinned ? 'pinned' : 'todo',
    isDone: isPinned && step.purpose !== 'required-stop' && !skipsRewrite,
    warnings: [],
  }
}

class Rehearsal {
  private readonly releases = new Map<Reader, Release>()
  private readonly states = new Map<Profile, StateTraits>()
  private readonly stepsByStack: Map<string, Step[]>

  constructor(
    private readonly view: FleetView,
    steps: Step[],
  ) {
    this.stepsByStack = groupBy(steps, ({ stack }) => stack)
  }

  movePartner(name: string, to: Release): void {
    const partner = this.view.partners.find((candidate) => candidate.name === name)
    if (partner && !hasReached(partner.versions.assumed, to)) this.releases.set(partner, to)
  }

  takeWave(remaining: StepProgress[]): void {
    const moves = new Map<Reader, StepProgress>(
      remaining.flatMap((progress) => {
        const profile = this.view.byId.get(progress.step.stack)
        return profile ? [[profile, progress] as const] : []
      }),
    )
    for (const [{ profile }, progress] of moves)
      if (profile)
        progress.warnings = [...this.brokenReads(profile, progress.step, moves), ...this.ownFaults(profile, progress)]
    for (const [{ profile }, { step }] of moves) {
      if (!profile) continue
      this.states.set(profile, this.stateAfter(profile, step))
      this.releases.set(profile, releaseFrom(step.to))
    }
  }

  private stateAfter(profile: Profile, step: Step): StateTraits {
    const written = profile.mayWrite(releaseFrom(step.to))
    return eitherOf(this.states.get(profile) ?? profile.stored ?? written, written)
  }

  private brokenReads(profile: Profile, step: Step, moves: Map<Reader, StepProgress>): string[] {
    const state = this.stateAfter(profile, step)
    const asProducer = profile.readers.flatMap((read) => {
      const { reader, method } = read
      const alongside = moves.get(reader)?.step
      const before =
        step.group && alongside?.group === step.group ? null : (this.releases.get(reader) ?? reader.versions.assumed)
      const failing = [before, alongside && releaseFrom(alongside.to)].find(
        (release) => release && failureOf(release, state, method),
      )
      const rule = failing && !isWaived(this.view, read) && failureOf(failing, state, method)
      return rule
        ? [
            `\`${reader.name}\` reads this state, will be on ${formatRelease(failing)}, and would fail on ${READ_RULES[rule].cause}.`,
          ]
        : []
    })
    const asReader = profile.producers.flatMap((read) => {
      const traits = this.states.get(read.producer) ?? read.producer.stored
      const rule = traits && !isWaived(this.view, read) && failureOf(releaseFrom(step.to), traits, read.method)
      return rule
        ? [`${step.to} could not read \`${read.producer.name}\`, whose state will have ${READ_RULES[rule].cause}.`]
        : []
    })
    return [...asProducer, ...asReader]
  }

  private ownFaults(profile: Profile, { step, status }: StepProgress): string[] {
    const to = releaseFrom(step.to)
    const soFar = (this.stepsByStack.get(profile.id) ?? []).filter(({ wave }) => wave <= step.wave)
    const actions = soFar.flatMap((earlier) => earlier.actions)
    const code = profile.codeFor(to.tool)
    const unforeseen = (code ? refusalsIn(code, to) : []).filter(
      ({ use, evidence }) => !actions.some((action) => action.evidence?.file === (use?.evidence ?? evidence).file),
    )
    const hasLegacy =
      (profile.stack.state?.summary?.legacyProviders.length ?? 0) > 0 && holds('refusesLegacyProviders', to)
    const skipsRewrite = hasLegacy && (status === 'pinned' || !soFar.some((earlier) => earlier.to.startsWith('0.13.')))
    const destroyed = this.view.replays.ofCurrentCode(profile, to)?.destroyed.length ?? 0
    return [
      ...unforeseen
        .slice(0, 3)
        .map(
          ({ text, evidence }) =>
            `The constraint "${text}" in \`${evidence.file}\` refuses ${step.to}, and no action of the plan changes it.`,
        ),
      ...(skipsRewrite ? [`Its state shows no apply on 0.13, without which ${step.to} refuses it.`] : []),
      ...(destroyed > 0 ? ['Its current code would destroy objects. See its page before applying.'] : []),
    ]
  }
}
