// What `check --fail-on` finds, and what it could not judge.
export { Acceptances } from './acceptance'
export { type Condition, CONDITIONS, type HazardCondition, HAZARDS, isHazardCondition } from './conditions'
export { type GateOutcome, type GateResult, judgeGate, outcomeOf } from './gate'
export type { Accepted, GateGap, NotChecked, Occurrence, Remark } from './judgement'
export type { Reach, ReachedStack } from './reach'
