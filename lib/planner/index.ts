// What all plans share: steps, waves and saved migrations.
export { describeStepGroup } from './groups'
export { withJoinedStacks } from './joined-stacks'
export { type Migration, migrationName, migrationSchema, parseMigration } from './migration'
export { isRequestMet } from './partner-requests'
export type { Action, Effort, Instruction, PartnerRequest, Plan, Purpose, Step, Wave } from './plan'
export { isOpen, type Progress, stateOfStep, unsafeLabel, type StepProgress } from './progress'
