// What all plans share: steps, waves and saved migrations.
export { describeStepGroup } from './groups'
export { type Migration, migrationName, migrationSchema, parseMigration } from './migration'
export type { Action, Effort, Instruction, PartnerRequest, Plan, Purpose, Step, Wave } from './plan'
export { isOpen, type Progress, type StepProgress } from './progress'
