import type { FleetView } from '@/lib/analysis/fleet-view'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import type { RuleId } from '@/lib/config/rule-ids'
import type { Finding } from '@/lib/upgrades/finding'
import { findingsToday } from '@/lib/upgrades/hazard-findings'
import type { GateGap } from './judgement'
import { inLiveRepos } from './places'

export function gapOf({ name }: StackFacts, { rule, message, remedy, evidence }: Finding): GateGap {
  return { stack: name, rule, message, remedy, place: inLiveRepos(evidence)[0] ?? null }
}

export function fleetGap(message: string, remedy: string): GateGap {
  return { stack: null, rule: null, message, remedy, place: null }
}

/** The gaps that these rules find in the stack today. A ref that does not exist leaves its module unread too. */
export function gapsToday(view: FleetView, facts: StackFacts, ruleIds: readonly RuleId[]): GateGap[] {
  const rules: readonly RuleId[] = ruleIds.includes('unread-module') ? [...ruleIds, 'missing-ref'] : ruleIds
  return findingsToday(view, facts, rules).map((finding) => gapOf(facts, finding))
}

/** A new stack has no state yet. That is not a gap if a complete listing of the bucket confirms it. */
export function isStateUnread({ stack: { state, missingState } }: StackFacts): boolean {
  return state ? state.fault !== null : missingState !== 'absent'
}

export function gapsOfState(view: FleetView, facts: StackFacts): GateGap[] {
  return isStateUnread(facts) ? gapsToday(view, facts, ['no-state', 'unreadable-state']) : []
}

export function gapsWithoutRepo({ fleet }: FleetView): GateGap[] {
  if (fleet.sources.some(({ kind, dashboard }) => kind === 'repo' && !dashboard)) return []
  return [fleetGap('No repo was scanned, so there is no code to judge.', 'Add `--repo`.')]
}
