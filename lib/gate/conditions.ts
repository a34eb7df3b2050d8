import { type Verdict, VERDICTS } from '@/lib/upgrades/verdicts'

/** These judge the code and pins as they are, so they need no target. `orphan` needs a base revision. */
export const HAZARDS = ['broken-read', 'destroy', 'at-risk', 'cannot-run', 'orphan'] as const
export type HazardCondition = (typeof HAZARDS)[number]
export type Condition = HazardCondition | Verdict
export const CONDITIONS: readonly Condition[] = [...VERDICTS, ...HAZARDS]

export function isHazardCondition(condition: Condition): condition is HazardCondition {
  return HAZARDS.some((hazard) => hazard === condition)
}
