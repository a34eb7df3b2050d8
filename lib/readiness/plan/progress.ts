import { holds, STOPS } from '@/lib/terraform/compatibility/boundaries'
import { featureStatus } from '@/lib/terraform/compatibility/features'
import { isAtLeast, type Release, releaseFrom, seriesOf } from '@/lib/terraform/version'
import type { FleetView } from '../fleet-view'
import { featuresIn, refusalsIn } from '../modules/admission'
import type { Profile } from '../profile'
import { isSelected } from '../selection'
import { hasReached } from '../versions'
import type { Migration } from './migration'
import { Trial } from './trial'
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
  const trial = new Trial(view, plan)
  for (const [index, { steps }] of waves.entries()) {
    for (const { partner, to } of plan.waves[index]?.requests ?? []) trial.movePartner(partner, releaseFrom(to))
    const remaining = steps.filter(({ status }) => status === 'todo' || status === 'pinned')
    const warnings = trial.takeWave(remaining.map(({ step }) => step))
    for (const progress of remaining) {
      const early = progress.status === 'pinned' ? trial.brokenIfAppliedNow(progress.step) : []
      progress.warnings = early.length > 0 ? early : (warnings.get(progress.step) ?? [])
      progress.isDone &&= early.length === 0
    }
  }
  const all = waves.flatMap(({ steps }) => steps)
  const target = releaseFrom(plan.target)
  const { scope } = view.policy.plan
  const isNew = ({ id, stack, versions }: Profile): boolean =>
    !Object.hasOwn(names, id) && (!scope || isSelected(scope, stack)) && !hasReached(versions.release, target)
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
  const status = statusOf(step, profile)
  const skipsRewrite = profile.legacyProviders.length > 0 && holds('refusesLegacyProviders', releaseFrom(step.to))
  const pinIsEnough = step.purpose !== 'required-stop' && !skipsRewrite
  return { step, status, isDone: status === 'confirmed' || (status === 'pinned' && pinIsEnough), warnings: [] }
}

function statusOf(step: Step, profile: Profile): StepStatus {
  const to = releaseFrom(step.to)
  const { release, basis, stateRelease } = profile.versions
  // Once a stack is on OpenTofu, its Terraform stops lie behind it.
  const isPast = (current: Release | null): boolean =>
    hasReached(current, to) || (step.purpose !== 'target' && current?.tool === 'opentofu' && to.tool === 'terraform')
  if (!release || !isPast(release)) return 'todo'
  if ((release === to || step.purpose === 'repair') && !runsOn(profile, release)) return 'todo'

  const awaitsRewrite = profile.legacyProviders.length > 0 && isAtLeast(to.version, STOPS.rewriteProviders)
  // Any release from 0.13 on can have rewritten the addresses, and with none left the stop has done its work.
  const hasRewritten =
    step.purpose === 'required-stop' && !!stateRelease && isAtLeast(stateRelease.version, seriesOf(to.version))
  if (!awaitsRewrite && (isPast(stateRelease) || hasRewritten)) return 'confirmed'
  const jumpedTheStop = step.purpose === 'required-stop' && seriesOf(release.version) !== seriesOf(to.version)
  return basis === 'state' || jumpedTheStop ? 'todo' : 'pinned'
}

/** A pin counts only once the code has been changed to suit it. */
function runsOn(profile: Profile, release: Release): boolean {
  const code = profile.codeFor(release.tool)
  if (!code) return true
  return (
    (profile.waives('required-version') || refusalsIn(code, release).length === 0) &&
    (profile.waives('language') || featuresIn(code).every(({ feature }) => featureStatus(feature, release) !== 'error'))
  )
}
