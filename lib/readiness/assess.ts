import { cached, unique } from '@/lib/common/collections'
import { listOf, plural } from '@/lib/common/text'
import type { Policy } from '@/lib/config/policy'
import type { Fleet } from '@/lib/fleet/model'
import { isKnownRelease } from '@/lib/terraform/compatibility/releases'
import type { Release } from '@/lib/terraform/version'
import { FleetView } from './fleet-view'
import type { Profile } from './profile'
import { RULES, rulesThatOrder } from './rules'
import { newerTargetMessage } from './rules/newer-target'
import type { Move } from './rules/rule'
import { type Finding, SEVERITIES, type Verdict } from './types'
import { unmatchedEntries } from './unmatched-policy'
import { hasReached } from './versions'
import { RULES_OF_LOST_OBJECTS, withWaiver } from './waivers'

export interface StackAssessment {
  profile: Profile
  /** The target or, for a stack that has reached it, the version that it runs. */
  destination: Release
  verdict: Verdict
  /** Reads that are broken today first, then by severity. */
  findings: Finding[]
}

export interface Assessment {
  view: FleetView
  target: Release
  /** Sorted by name. */
  stacks: StackAssessment[]
  byId: ReadonlyMap<string, StackAssessment>
  /** What holds for the whole fleet, said once. */
  notices: string[]
}

const assessments = new WeakMap<StackAssessment[], Map<Verdict, number>>()

export function assess(fleet: Fleet, target: Release, policy: Policy, now: Date): Assessment {
  return assessView(new FleetView(fleet, policy, now), target)
}

export function assessView(view: FleetView, target: Release): Assessment {
  const stacks = view.profiles.map((profile) => assessStack(view, profile, target))
  return {
    view,
    target,
    stacks,
    byId: new Map(stacks.map((stack) => [stack.profile.id, stack])),
    notices: noticesOf(view, target),
  }
}

/** The verdict for moving this stack alone, straight to the target. */
export function assessStack(view: FleetView, profile: Profile, target: Release, rules = RULES): StackAssessment {
  const { release } = profile.versions
  const hasArrived = hasReached(release, target)
  const to = hasArrived && release ? release : target
  const move: Move = {
    view,
    profile,
    to,
    hasArrived,
    code: profile.codeFor(to.tool),
    writes: profile.writes(to),
    mayWrite: profile.mayWrite(to),
  }
  const findings: Finding[] = []
  for (const rule of rules) {
    for (const draft of rule.check(move)) {
      const { severity, message, remedy, related = [], addresses = [], evidence = [], fix = null } = draft
      const finding = { rule: rule.id, severity, message, remedy, related, addresses, evidence, fix, waived: null }
      findings.push(withWaiver(view, profile, finding))
    }
  }
  findings.sort((a, b) => rankOf(a) - rankOf(b))
  return { profile, destination: to, verdict: verdictOf(findings, move), findings }
}

function rankOf({ rule, severity, waived }: Finding): number {
  return rule === 'broken-read' && !waived ? -1 : SEVERITIES.indexOf(severity)
}

function verdictOf(findings: Finding[], { profile, to, hasArrived }: Move): Verdict {
  const blockers = findings.filter(({ severity }) => severity === 'blocker')
  if (blockers.some(({ rule }) => rulesThatOrder.has(rule))) return 'blocked'
  if (blockers.length > 0) return 'needs-work'
  if (hasArrived) {
    // Unread code may refuse the pinned release, unless the state shows an apply with it.
    const isApplied = hasReached(profile.versions.stateRelease, to) && !profile.versions.isPinUnread
    return isApplied || !findings.some(isAboutUnreadCode) ? 'done' : 'unverified'
  }
  return findings.some(({ severity }) => severity === 'gap') ? 'unverified' : 'ready'
}

export function isAboutUnreadCode({ rule, severity }: Finding): boolean {
  return severity === 'gap' && (rule === 'unreadable-code' || rule === 'unread-module')
}

export function countOf(stacks: StackAssessment[], verdict: Verdict): number {
  const counts = cached(assessments, stacks, () => new Map<Verdict, number>())
  return cached(counts, verdict, () => stacks.filter((stack) => stack.verdict === verdict).length)
}

function noticesOf(view: FleetView, target: Release): string[] {
  const { profiles, policy, today, retired } = view
  const unreadable = profiles.filter(({ stack }) => stack.state?.fault).length
  const unseen = profiles.filter(
    ({ stack: { state, missingState }, code }) => !state && missingState !== 'absent' && !code?.isComplete,
  ).length
  const expired = policy.waivers.filter(({ expires }) => expires && expires < today)
  const misnamed = unique(policy.waivers.map(({ rule }) => rule)).filter((name) => !RULES.some(({ id }) => id === name))
  const withoutAddresses = policy.waivers.filter(
    (waiver) => RULES_OF_LOST_OBJECTS.includes(waiver.rule) && !waiver.addresses?.length && !expired.includes(waiver),
  )
  return [
    !isKnownRelease(target) && newerTargetMessage(target),
    unreadable > 0 && `${plural(unreadable, 'state')} could not be read, so some reads in the fleet may be unknown.`,
    unseen > 0 &&
      `${plural(unseen, 'stack has', 'stacks have')} no scanned state and code that was read in part, so some reads in the fleet may be unknown.`,
    expired.length > 0 &&
      `${plural(expired.length, 'waiver has', 'waivers have')} expired: ${listOf(unique(expired.map(({ rule }) => rule)))}.`,
    misnamed.length > 0 && `There is no rule called ${listOf(misnamed)}, which tfleet.yaml waives.`,
    withoutAddresses.length > 0 &&
      `${plural(withoutAddresses.length, 'waiver')} of lost objects in tfleet.yaml ${withoutAddresses.length > 1 ? 'list' : 'lists'} no \`addresses\`, so nothing is waived.`,
    ...unmatchedEntries(view).map(({ message }) => message),
    retired.length > 0 && `${plural(retired.length, 'retired state is', 'retired states are')} left out.`,
  ].filter((notice) => notice !== false)
}
