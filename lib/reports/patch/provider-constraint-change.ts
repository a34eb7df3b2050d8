import { providerConstraintsIn } from '@/lib/analysis'
import { uniqueBy } from '@/lib/common/collections'
import type { Action } from '@/lib/planner'
import { parentPath } from '@/lib/terraform/file-tree'
import { admitsProvider } from '@/lib/terraform/provider/constraint'
import type { Change, StackToPatch } from './change'
import { findProviderConstraint } from './provider-constraint-text'
import { refuse } from './unsafe-edit'

type ConstraintAction = Extract<Action, { kind: 'provider-constraint' }>

/** A saved plan's line numbers may be weeks old, so the constraint is looked up in today's code. */
export function providerConstraintChanges(subject: StackToPatch, action: ConstraintAction, version: string): Change[] {
  const { facts, checkout } = subject
  const inFile = (facts.code ? providerConstraintsIn(facts.code, action.source) : []).filter(
    ({ use, evidence }) => !use && evidence.file === action.evidence?.file,
  )
  const planned = inFile.filter(({ text }) => text === action.from)
  if (planned.length === 0 && !inFile.every(({ text }) => admitsProvider(text, version)))
    refuse(`The constraint in \`${action.evidence?.file}\` is no longer "${action.from}", as the plan expects.`)
  return uniqueBy(planned, ({ evidence }) => checkout.keyOf(evidence)).flatMap(({ evidence, localName }) =>
    findProviderConstraint(subject, evidence, localName, action).map(({ splice, isElsewhere }): Change => {
      const { path } = splice.file
      const claim = `provider ${path}:${splice.start} ${splice.text}`
      const explain = (names: string): string =>
        `The constraint in \`${path}\` also chooses the provider of ${names}, which this patch does not upgrade.`
      const users = checkout.providerConstraints
      const stacks = isElsewhere ? users.generatedUnder(action, parentPath(path)) : users.atLine(action, evidence)
      return { splices: [splice], claims: [claim], needs: action.reachesOthers ? [{ stacks, claim, explain }] : [] }
    }),
  )
}
