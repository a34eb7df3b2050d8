// What `check --fail-on` finds, and what it could not judge.
export { type Condition, CONDITIONS, type HazardCondition, isHazardCondition } from './conditions'
export type { GateGap } from './gap'
export { type GateOutcome, type GateResult, judgeGate, outcomeOf } from './gate'
export type { NotChecked } from './loss-gaps'
export type { Occurrence } from './occurrences'
