import type { Stack } from '@/lib/fleet/model'
import type { Action, Instruction, Step } from '@/lib/planner'
import { heading, item, list, listing, prose, titled } from '../document/build'
import type { Block, ListItem } from '../document/model'
import type { Scope } from '../scope'

/** A step from the first `plan` to the last, with its changes in their place. */
export function procedureBlocks({ assessment }: Scope, stack: Stack, step: Step): Block[] {
  return instructionList(assessment.target.procedure(stack, step).instructions, step.actions)
}

export function rollbackBlocks({ assessment }: Scope, stack: Stack, step: Step): Block[] {
  return titled(
    heading(3, 'To roll a step back'),
    instructionList(assessment.target.procedure(stack, step).rollback, []),
  )
}

function instructionList(instructions: Instruction[], actions: Action[]): Block[] {
  const itemOf = ({ text, commands, makesChanges }: Instruction): ListItem => ({
    text: prose(text),
    blocks: [...(makesChanges ? actionList(actions) : []), ...listing('sh', commands)],
  })
  return list(instructions.map(itemOf), true)
}

function actionList(actions: Action[]): Block[] {
  return list(actions.map(({ text }) => item(prose(text))))
}
