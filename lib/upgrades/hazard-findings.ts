import type { FleetView } from '@/lib/analysis/fleet-view'
import { RULE_OF_HAZARD, type StackHazard } from '@/lib/analysis/hazards'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import type { RuleId } from '@/lib/config/rule-ids'
import { BINARY_RULES } from './binary/rules'
import { binaryUpgradeOf } from './binary/upgrade'
import type { Finding } from './finding'
import { judge, type StackAssessment } from './judge'

const HAZARD_RULES: readonly RuleId[] = Object.values(RULE_OF_HAZARD)

/** Whether a finding is a problem today. Those are shown even when the verdict is `ready` or `done`. */
export function isHazard({ rule, waived }: Finding): boolean {
  return HAZARD_RULES.includes(rule) && !waived
}

/** The most severe first: destroyed objects come before a broken read. */
export function hazardFindings({ findings }: StackAssessment): Finding[] {
  return findings.filter(isHazard).sort((a, b) => HAZARD_RULES.indexOf(a.rule) - HAZARD_RULES.indexOf(b.rule))
}

/** What these rules find for the stack as it is today, less what tfleet.yaml waives. */
export function findingsToday(view: FleetView, facts: StackFacts, ruleIds: readonly RuleId[]): Finding[] {
  const rules = BINARY_RULES.filter(({ id }) => ruleIds.includes(id))
  return judge(binaryUpgradeOf(view, facts, facts.releaseInUse), rules).findings.filter(({ waived }) => !waived)
}

export function findingsOfHazard(view: FleetView, { kind, facts }: StackHazard): Finding[] {
  return findingsToday(view, facts, [RULE_OF_HAZARD[kind]])
}
