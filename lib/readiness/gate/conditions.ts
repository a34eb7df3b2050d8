import { required } from '@/lib/common/collections'
import type { Release } from '@/lib/terraform/version'
import type { FleetView } from '../fleet-view'
import { judge } from '../judge'
import type { Profile } from '../profile'
import { BINARY_RULES } from '../rules'
import { binaryUpgradeOf } from '../rules/rule'
import { type Finding, type Verdict, VERDICTS } from '../types'

/** These judge the code and pins as they are, so they need no target. */
export const HAZARDS = ['broken-read', 'destroy', 'at-risk'] as const
export type Hazard = (typeof HAZARDS)[number]
export type Condition = Hazard | Verdict
export const CONDITIONS: readonly Condition[] = [...VERDICTS, ...HAZARDS]

export function isHazardCondition(condition: Condition): condition is Hazard {
  return HAZARDS.some((hazard) => hazard === condition)
}

/** The release that the gate judges a stack with. */
export function releaseInUse({ versions }: Profile): Release {
  return versions.assumed ?? required(versions.possible.at(-1))
}

/** What these rules find for the stack as it is today, less what tfleet.yaml waives. */
export function findingsToday(view: FleetView, profile: Profile, ruleIds: readonly string[]): Finding[] {
  const rules = BINARY_RULES.filter(({ id }) => ruleIds.includes(id))
  return judge(binaryUpgradeOf(view, profile, releaseInUse(profile)), rules).findings.filter(({ waived }) => !waived)
}
