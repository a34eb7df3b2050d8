import type { StackFacts } from '@/lib/analysis'
import { cached, groupBy } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import type { Action, Step } from '@/lib/planner'
import type { Change, Need } from './change'
import type { SourceFile, Splice } from './source-file'

/** One step's edits. They go into the patch together or not at all: a new tag with the old binary can destroy. */
export interface StepEdits {
  step: Step
  name: string
  changes: { action: Action; change: Change }[]
  /** Why it is left out. `action` is the edit at fault, if it is one of its own. */
  held: { action: Action | null; reason: string } | null
}

/** Leaving one stack out can make another's edit unsafe, so this goes on until nothing changes. */
export function holdUnsafe(drafts: readonly StepEdits[]): void {
  for (let before = -1, held = 0; held > before;) {
    holdUnmetNeeds(drafts)
    holdClashes(drafts)
    holdBrokenGroups(drafts)
    before = held
    held = drafts.filter((draft) => draft.held).length
    if (held === 0) return
  }
}

function holdUnmetNeeds(drafts: readonly StepEdits[]): void {
  const going = drafts.filter(({ held }) => !held)
  const claims = new Map(
    going.map(({ step, changes }) => [step.stack, changes.flatMap(({ change }) => change.claims ?? [])]),
  )
  // Thousands of units can share one line, and then they share one list.
  const answers = new Map<readonly StackFacts[], Map<string, string>>()
  const inTheWay = ({ stacks, claim }: Need): string =>
    cached(
      cached(answers, stacks, () => new Map()),
      claim,
      () =>
        listOf(
          stacks.filter(({ id }) => !claims.get(id)?.includes(claim)).map(({ name }) => `\`${name}\``),
          3,
        ),
    )
  for (const draft of going) {
    for (const { action, change } of draft.changes) {
      const unmet = change.needs?.find(inTheWay)
      if (unmet) draft.held ??= { action, reason: unmet.explain(inTheWay(unmet)) }
    }
  }
}

function holdClashes(drafts: readonly StepEdits[]): void {
  const taken = new Map<SourceFile, Map<number, { text: string; by: StepEdits }>>()
  for (const draft of drafts.filter(({ held }) => !held)) {
    for (const { action, change } of draft.changes) {
      for (const { file, start, text } of change.splices) {
        const first = cached(
          cached(taken, file, () => new Map()),
          start,
          () => ({ text, by: draft }),
        )
        if (first.by !== draft && first.text !== text)
          draft.held ??= {
            action,
            reason: `\`${first.by.name}\` needs another edit at the same place in \`${file.path}\`.`,
          }
      }
    }
  }
}

function holdBrokenGroups(drafts: readonly StepEdits[]): void {
  for (const [group, members] of groupBy(drafts, ({ step }) => step.group)) {
    const cause = group && members.find(({ held }) => held)
    if (!cause) continue
    const reason = `It must switch binaries together with \`${cause.name}\`, which is left out.`
    for (const member of members) member.held ??= { action: null, reason }
  }
}

export function splicesOf({ changes }: StepEdits): Splice[] {
  return changes.flatMap(({ change }) => change.splices)
}
