import type { Stack } from '@/lib/fleet/model'
import { type Instruction, procedureOf } from '@/lib/readiness/plan/procedure'
import type { Action, Step } from '@/lib/readiness/plan/types'
import { details, item, list, listing, prose } from '../document/build'
import type { Block, ListItem } from '../document/model'

/** A step from the first `plan` to the apply, with its changes in their place, and how to undo it. */
export function procedureBlocks(stack: Stack, step: Step): Block[] {
  const { instructions, rollback } = procedureOf(stack, step)
  const itemOf = ({ text, commands, makesChanges }: Instruction): ListItem => ({
    text: prose(text),
    blocks: [...(makesChanges ? actionList(step.actions) : []), ...listing('sh', commands)],
  })
  return [...list(instructions.map(itemOf), true), ...details('To roll back', list(rollback.map(itemOf), true))]
}

function actionList(actions: Action[]): Block[] {
  return list(actions.map(({ text }) => item(prose(text))))
}
