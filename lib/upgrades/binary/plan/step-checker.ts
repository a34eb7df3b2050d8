import type { FleetView } from '@/lib/analysis/fleet-view'
import type { Profile } from '@/lib/analysis/stack-facts'
import { hasReached } from '@/lib/analysis/versions'
import type { Plan, Step } from '@/lib/planner/plan'
import type { StepChecker, StepStatus } from '@/lib/planner/progress'
import { STOPS } from '@/lib/terraform/compatibility/boundaries'
import { isAtLeast, type Release, releaseFrom, seriesOf } from '@/lib/terraform/version'
import type { Finding } from '../../finding'
import { judge } from '../../judge'
import { hasMissingRef } from '../../rules/missing-ref'
import { RULES_WITH_GAPS } from '../rules'
import { hasBlockingFeature } from '../rules/language'
import { refusesProviders } from '../rules/legacy-providers'
import { blockingConstraints } from '../rules/required-version'
import { binaryUpgradeOf } from '../upgrade'
import { Trial } from './plan-check'

export function binaryStepChecker(view: FleetView, plan: Plan, target: Release): StepChecker {
  const trial = new Trial(view, plan)
  return {
    statusOf: (step, profile) => statusOf(view, step, profile),
    isPinEnough: (step, profile) => isPinEnough(view, step, profile),
    gapsOf: (profile) => gapsOf(view, profile, target),
    isBehind: ({ versions }) => !hasReached(versions.release, target),
    takeWave(requests, steps) {
      for (const { partner, to } of requests) trial.movePartner(partner, releaseFrom(to))
      return trial.takeWave(steps)
    },
    brokenIfAppliedNow: (step) => trial.brokenIfAppliedNow(step),
  }
}

function gapsOf(view: FleetView, profile: Profile, target: Release): Finding[] {
  const { findings } = judge(binaryUpgradeOf(view, profile, target), RULES_WITH_GAPS)
  return findings.filter(({ severity }) => severity === 'gap')
}

/** An apply with no changes leaves no trace, so a pin counts unless that apply could fail or break a reader. */
function isPinEnough(view: FleetView, step: Step, profile: Profile): boolean {
  const to = releaseFrom(step.to)
  if (step.purpose === 'required-stop' || refusesProviders(profile, to)) return false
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
  return (
    !hasMissingRef(view, profile, release) &&
    blockingConstraints(profile, release).length === 0 &&
    !hasBlockingFeature(profile, release)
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
