import type { FleetView } from '@/lib/analysis/fleet-view'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import type { RuleId } from '@/lib/config/rule-ids'
import type { Finding } from '@/lib/upgrades/finding'
import { findingsToday } from '@/lib/upgrades/hazard-findings'

/** Missing evidence that could hide a condition of the gate. */
export interface GateGap {
  /** Null when the cause is a source, a folder or tfleet.yaml. */
  stack: string | null
  /** The rule to waive; null when no waiver applies. */
  rule: RuleId | null
  message: string
  remedy: string
}

export function gapOf({ id }: StackFacts, { rule, message, remedy }: Finding): GateGap {
  return { stack: id, rule, message, remedy }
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
