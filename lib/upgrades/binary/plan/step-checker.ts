import type { FleetView } from '@/lib/analysis/fleet-view'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { hasReached } from '@/lib/analysis/versions'
import type { Plan, Step } from '@/lib/planner/plan'
import type { StepChecker, StepStatus } from '@/lib/planner/progress'
import { STOPS } from '@/lib/terraform/compatibility/boundaries'
import { isAtLeast, type Release, releaseFrom, seriesOf } from '@/lib/terraform/version'
import type { Finding } from '../../finding'
import { judge } from '../../judge'
import { hasMissingRef } from '../../rules/missing-ref'
import { hasWrongCall } from '../../rules/module-call'
import { validation } from '../../rules/validation'
import { RULES_WITH_GAPS } from '../rules'
import { hasBlockingFeature } from '../rules/language'
import { refusesProviders } from '../rules/legacy-providers'
import { blockingConstraints } from '../rules/required-version'
import { binaryUpgradeOf } from '../upgrade'
import { PlanCheck } from './plan-check'

export function binaryStepChecker(
  view: FleetView,
  plan: Plan,
  releaseFor: (facts: StackFacts) => Release,
): StepChecker {
  const planCheck = new PlanCheck(view, plan)
  return {
    statusOf: (step, facts) => statusOf(view, step, facts),
    isPinEnough: (step, facts) => isPinEnough(view, step, facts),
    gapsOf: (facts) => gapsOf(view, facts, releaseFor(facts)),
    isBehind: (facts) => !hasReached(facts.versions.release, releaseFor(facts)),
    takeWave(requests, steps) {
      for (const { partner, to } of requests) planCheck.upgradePartner(partner, releaseFrom(to))
      return planCheck.takeWave(steps)
    },
    brokenIfAppliedNow: (step) => planCheck.brokenIfAppliedNow(step),
  }
}

function gapsOf(view: FleetView, facts: StackFacts, target: Release): Finding[] {
  const { findings } = judge(binaryUpgradeOf(view, facts, target), RULES_WITH_GAPS)
  return findings.filter(({ severity }) => severity === 'gap')
}

/**
 * An apply with no changes does not update the state, so a changed pin counts as done unless that apply could fail or
 * break a reader.
 */
function isPinEnough(view: FleetView, step: Step, facts: StackFacts): boolean {
  const to = releaseFrom(step.to)
  if (step.purpose === 'required-stop' || refusesProviders(facts, to)) return false
  // A repo that is scanned without its bucket has only pins to go by.
  return gapsOf(view, facts, to).every(({ rule }) => rule === 'no-state')
}

function statusOf(view: FleetView, step: Step, facts: StackFacts): StepStatus {
  const to = releaseFrom(step.to)
  const { release, basis, stateRelease, isPinUnread } = facts.versions
  // Once a stack is on OpenTofu, its intermediate Terraform upgrades count as done.
  const isPast = (current: Release | null): boolean =>
    hasReached(current, to) || (step.purpose !== 'target' && current?.tool === 'opentofu' && to.tool === 'terraform')
  if (!release || !isPast(release) || (isPinUnread && !facts.waives('unreadable-code'))) return 'todo'
  if ((release === to || step.purpose === 'repair') && !runsOn(view, facts, release)) return 'todo'
  if (!areChangesVisible(view, step, facts)) return 'todo'

  const awaitsRewrite = facts.legacyProviders.length > 0 && isAtLeast(to.version, STOPS.rewriteProviders)
  // Any release from 0.13 on can have rewritten the addresses, and once none is left this step is not needed.
  const hasRewritten =
    step.purpose === 'required-stop' && !!stateRelease && isAtLeast(stateRelease.version, seriesOf(to.version))
  if (!awaitsRewrite && (isPast(stateRelease) || hasRewritten)) return 'confirmed'
  const jumpedTheStop = step.purpose === 'required-stop' && seriesOf(release.version) !== seriesOf(to.version)
  return basis === 'state' || jumpedTheStop ? 'todo' : 'pinned'
}

/** A pin counts only once the code has been changed to suit it. */
function runsOn(view: FleetView, facts: StackFacts, release: Release): boolean {
  return (
    !hasMissingRef(view, facts, release) &&
    !hasWrongCall(facts, release) &&
    blockingConstraints(facts, release).length === 0 &&
    !hasBlockingFeature(facts, release) &&
    !wasRefused(view, facts, release)
  )
}

function wasRefused(view: FleetView, facts: StackFacts, release: Release): boolean {
  return (
    !!facts.stack.validations && judge(binaryUpgradeOf(view, facts, release), [validation]).verdict === 'needs-work'
  )
}

/** A state shows which release wrote it, but not that the step's changes to the code were made. */
function areChangesVisible(view: FleetView, { purpose, actions }: Step, facts: StackFacts): boolean {
  if (!facts.code) {
    const hadCode = actions.some(({ kind }) => kind !== 'code')
    return purpose !== 'repair' && !(hadCode && view.unreadReaders.folders.length > 0)
  }
  const changesCode = purpose === 'repair' || actions.some(({ kind }) => kind !== 'pin')
  return !changesCode || facts.gapsThatHideReads().length === 0
}
