import type { Instruction, Step } from '@/lib/planner'
import type { StateLocation } from '@/lib/terraform/state/location'
import { planFor } from '@/lib/upgrades/assess'
import type { Assessment } from '@/lib/upgrades/target'

/** A stack's step, as the blocks that a person would paste. */
export interface PrintedStep {
  step: Step
  location: StateLocation
  /** Those before the changes, those after them, and those of the rollback. */
  before: string[]
  after: string[]
  rollback: string[]
}

const blocksOf = (instructions: Instruction[]) =>
  instructions.map(({ commands }) => commands.join('\n')).filter(Boolean)

export function printedStep(assessment: Assessment, name: string): PrintedStep {
  const { view, target } = assessment
  const steps = planFor(assessment).waves.flatMap(({ steps }) => steps)
  const step = steps.find(({ stack }) => view.nameOf(stack) === name)
  if (!step) throw new Error(`${name} has no step. These have: ${steps.map(({ stack }) => view.nameOf(stack))}`)
  const { stack } = view.byId.get(step.stack)!
  const { instructions, rollback } = target.procedure(stack, step)
  const changes = instructions.findIndex(({ makesChanges }) => makesChanges)
  return {
    step,
    location: stack.location!,
    before: blocksOf(instructions.slice(0, changes)),
    after: blocksOf(instructions.slice(changes)),
    rollback: blocksOf(rollback),
  }
}

export function notedVersion(output: string): { STATE_VERSION_ID: string } {
  return { STATE_VERSION_ID: /set STATE_VERSION_ID=(\S+)/.exec(output)![1] }
}
