import type { Stack } from '@/lib/fleet/model'
import { type Instruction, procedureOf } from '@/lib/readiness/plan/procedure'
import type { Action, Step } from '@/lib/readiness/plan/types'
import { heading, item, list, listing, prose, titled } from '../document/build'
import type { Block, ListItem } from '../document/model'

/** A step from the first `plan` to the last, with its changes in their place. */
export function procedureBlocks(stack: Stack, step: Step): Block[] {
  return instructionList(procedureOf(stack, step).instructions, step.actions)
}

export function rollbackBlocks(stack: Stack, step: Step): Block[] {
  return titled(heading(3, 'To roll a step back'), instructionList(procedureOf(stack, step).rollback, []))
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
