import { holds, STOPS } from '@/lib/terraform/compatibility/boundaries'
import { featureStatus } from '@/lib/terraform/compatibility/features'
import { isAtLeast, type Release, releaseFrom, seriesOf } from '@/lib/terraform/version'
import { assessStack } from '../assess'
import type { FleetView } from '../fleet-view'
import { featuresIn, refusalsIn } from '../modules/admission'
import type { Profile } from '../profile'
import { RULES_WITH_GAPS } from '../rules'
import { isSelected } from '../selection'
import type { Finding } from '../types'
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
  /** Stacks that need the move and are in no step, as they came later. */
  newStacks: string[]
}

/** Whether there is still something to do for it. In a plan that is not saved, there always is. */
export function isOpen(progress: StepProgress | null): boolean {
  return !progress || (!progress.isDone && progress.status !== 'gone')
}

/** Ticks off a saved plan against today's fleet, and tries its remaining steps on that fleet. */
export function progressOf({ plan, names }: Migration, view: FleetView): Progress {
  const target = releaseFrom(plan.target)
  const waves = plan.waves.map(({ number, steps }) => ({
    number,
    steps: steps.map((step) => tick(view, step, target)),
  }))
  const trial = new Trial(view, plan)
  for (const [index, { steps }] of waves.entries()) {
    for (const { partner, to } of plan.waves[index]?.requests ?? []) trial.movePartner(partner, releaseFrom(to))
    const remaining = steps.filter(({ status }) => status === 'todo' || status === 'pinned')
    const warnings = trial.takeWave(remaining.map(({ step }) => step))
    for (const progress of remaining) {
      const early = progress.status === 'pinned' ? trial.brokenIfAppliedNow(progress.step) : []
      progress.isDone &&= early.length === 0
      progress.warnings = [...(early.length > 0 ? early : (warnings.get(progress.step) ?? [])), ...newGaps(progress)]
    }
  }
  const all = waves.flatMap(({ steps }) => steps)
  const { scope } = view.policy.plan
  const isNew = ({ id, stack, versions }: Profile): boolean =>
    !Object.hasOwn(names, id) && (!scope || isSelected(scope, stack)) && !hasReached(versions.release, target)
  return {
    waves,
    total: all.length,
    done: all.filter(({ isDone }) => isDone).length,
    gone: all.filter(({ status }) => status === 'gone').length,
    currentWave: waves.find(({ steps }) => steps.some(isOpen))?.number ?? null,
    newStacks: view.profiles.filter(isNew).map(({ id }) => id),
  }
}

function tick(view: FleetView, step: Step, target: Release): StepProgress {
  const profile = view.byId.get(step.stack)
  if (!profile) return { step, status: 'gone', isDone: false, warnings: [], gaps: [] }
  const status = statusOf(view, step, profile)
  const isDone = status === 'confirmed' || (status === 'pinned' && isPinEnough(view, step, profile))
  const gaps = isDone ? [] : gapsOf(view, profile, target).map(({ rule, message }) => ({ rule, message }))
  return { step, status, isDone, warnings: [], gaps }
}

function gapsOf(view: FleetView, profile: Profile, target: Release): Finding[] {
  return assessStack(view, profile, target, RULES_WITH_GAPS).findings.filter(({ severity }) => severity === 'gap')
}

function newGaps({ step, gaps }: StepProgress): string[] {
  const known = new Set(step.gaps.map(({ rule }) => rule))
  return gaps.filter(({ rule }) => !known.has(rule)).map(({ message }) => `It has a new gap: ${message}`)
}

/** An apply with no changes leaves no trace, so a pin counts unless that apply could fail or break a reader. */
function isPinEnough(view: FleetView, step: Step, profile: Profile): boolean {
  const to = releaseFrom(step.to)
  const skipsRewrite = profile.legacyProviders.length > 0 && holds('refusesLegacyProviders', to)
  if (step.purpose === 'required-stop' || skipsRewrite) return false
  // A repo that is scanned without its bucket has only pins to go by.
  return gapsOf(view, profile, to).every(({ rule }) => rule === 'no-state')
}

function statusOf(view: FleetView, step: Step, profile: Profile): StepStatus {
  const to = releaseFrom(step.to)
  const { release, basis, stateRelease, isPinUnread } = profile.versions
  // Once a stack is on OpenTofu, its Terraform stops lie behind it.
  const isPast = (current: Release | null): boolean =>
    hasReached(current, to) || (step.purpose !== 'target' && current?.tool === 'opentofu' && to.tool === 'terraform')
  if (!release || !isPast(release) || (isPinUnread && !profile.waives('unreadable-code'))) return 'todo'
  if ((release === to || step.purpose === 'repair') && !runsOn(view, profile, release)) return 'todo'
  if (!areChangesVisible(view, step, profile)) return 'todo'

  const awaitsRewrite = profile.legacyProviders.length > 0 && isAtLeast(to.version, STOPS.rewriteProviders)
  // Any release from 0.13 on can have rewritten the addresses, and with none left the stop has done its work.
  const hasRewritten =
    step.purpose === 'required-stop' && !!stateRelease && isAtLeast(stateRelease.version, seriesOf(to.version))
  if (!awaitsRewrite && (isPast(stateRelease) || hasRewritten)) return 'confirmed'
  const jumpedTheStop = step.purpose === 'required-stop' && seriesOf(release.version) !== seriesOf(to.version)
  return basis === 'state' || jumpedTheStop ? 'todo' : 'pinned'
}

/** A pin counts only once the code has been changed to suit it. */
function runsOn(view: FleetView, profile: Profile, release: Release): boolean {
  const code = profile.codeFor(release.tool)
  if (!code) return true
  return (
    (profile.waives('missing-ref') || !code.unreadModules().some(({ link }) => view.modules.lacksRef(link))) &&
    (profile.waives('required-version') || refusalsIn(code, release).length === 0) &&
    (profile.waives('language') || featuresIn(code).every(({ feature }) => featureStatus(feature, release) !== 'error'))
  )
}

/** A state shows which release wrote it, but not that the step's changes to the code were made. */
function areChangesVisible(view: FleetView, { purpose, actions }: Step, profile: Profile): boolean {
  if (!profile.code) {
    const hadCode = actions.some(({ kind }) => kind !== 'code')
    return purpose !== 'repair' && !(hadCode && view.unreadReaders.folders.length > 0)
  }
  const changesCode = purpose === 'repair' || actions.some(({ kind }) => kind !== 'pin')
  return !changesCode || profile.gapsThatHideReads().length === 0
}
