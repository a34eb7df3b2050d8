import type { Hazard } from '@/lib/analysis/hazards'
import { type Verdict, VERDICTS } from '@/lib/upgrades/verdicts'

/** These judge the code and pins as they are, so they need no target. */
export const HAZARDS = ['broken-read', 'destroy', 'at-risk'] as const satisfies HazardCondition[]
export type HazardCondition = Hazard['kind']
export type Condition = HazardCondition | Verdict
export const CONDITIONS: readonly Condition[] = [...VERDICTS, ...HAZARDS]

export function isHazardCondition(condition: Condition): condition is HazardCondition {
  return HAZARDS.some((hazard) => hazard === condition)
}
