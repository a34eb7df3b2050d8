import { FleetView } from '@/lib/analysis/fleet-view'
import { unmatchedEntries } from '@/lib/analysis/unmatched-policy'
import { cached, unique } from '@/lib/common/collections'
import { listOf, plural } from '@/lib/common/text'
import type { Policy } from '@/lib/config/policy'
import { isRuleId } from '@/lib/config/rule-ids'
import type { Fleet } from '@/lib/fleet/model'
import type { Plan } from '@/lib/planner/plan'
import type { StackAssessment } from './judge'
import type { Assessment, Target } from './target'
import type { Verdict } from './verdicts'
import { isAboutLostObjects } from './waivers'

const counts = new WeakMap<StackAssessment[], Map<Verdict, number>>()
const plans = new WeakMap<Assessment, Plan>()

export function assess(fleet: Fleet, target: Target, policy: Policy, now: Date): Assessment {
  return assessView(new FleetView(fleet, policy, now), target)
}

export function assessView(view: FleetView, written: Target): Assessment {
  const target = written.resolve?.(view) ?? written
  const stacks = view.stackFacts.flatMap((facts) => target.assess(view, facts) ?? [])
  return {
    view,
    target,
    stacks,
    byId: new Map(stacks.map((stack) => [stack.facts.id, stack])),
    notices: [...target.notices(view), ...noticesOf(view)],
  }
}

/** The plan from today's fleet to the target. The same assessment always gives the same plan. */
export function planFor(assessment: Assessment): Plan {
  return cached(plans, assessment, () => assessment.target.plan(assessment))
}

export function countOf(stacks: StackAssessment[], verdict: Verdict): number {
  const byVerdict = cached(counts, stacks, () => new Map<Verdict, number>())
  return cached(byVerdict, verdict, () => stacks.filter((stack) => stack.verdict === verdict).length)
}

function noticesOf(view: FleetView): string[] {
  const { stackFacts, policy, today, retired } = view
  const unreadable = stackFacts.filter(({ stack }) => stack.state?.fault).length
  const unseen = stackFacts.filter(
    ({ stack: { state, missingState }, code }) => !state && missingState !== 'absent' && !code?.isComplete,
  ).length
  const expired = policy.waivers.filter(({ expires }) => expires && expires < today)
  const misnamed = unique(policy.waivers.map(({ rule }) => rule)).filter((name) => !isRuleId(name))
  const withoutAddresses = policy.waivers.filter(
    (waiver) => isAboutLostObjects(waiver) && !waiver.addresses?.length && !expired.includes(waiver),
  )
  return [
    unreadable > 0 &&
      `${plural(unreadable, 'state')} could not be read, so tfleet may not know of every \`terraform_remote_state\` read in the fleet.`,
    unseen > 0 &&
      `${plural(unseen, 'stack was', 'stacks were')} only partly read: no state was scanned, and some code could not be read. tfleet may not know every state that is read from there.`,
    expired.length > 0 &&
      `${plural(expired.length, 'waiver has', 'waivers have')} expired: ${listOf(unique(expired.map(({ rule }) => rule)))}.`,
    misnamed.length > 0 && `There is no rule called ${listOf(misnamed)}, which tfleet.yaml waives.`,
    withoutAddresses.length > 0 &&
      `${plural(withoutAddresses.length, 'waiver')} for destroyed objects in tfleet.yaml ${withoutAddresses.length > 1 ? 'list' : 'lists'} no \`addresses\`, so nothing is waived.`,
    ...unmatchedEntries(view).map(({ message }) => message),
    retired.length > 0 && `${plural(retired.length, 'retired state is', 'retired states are')} left out.`,
  ].filter((notice) => notice !== false)
}
