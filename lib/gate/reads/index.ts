import type { StackFacts } from '@/lib/analysis/stack-facts'
import { gapsToday } from '../gap'
import { combined, type GateGap, type Judgement } from '../judgement'
import type { GateScope } from '../scope'
import { judgeOutputs, removedOutputs } from './outputs'
import { judgeProducers } from './producers'
import { unreadReadersAtRisk, versionGaps } from './version-gaps'
import { unreadableStates } from './versions'

/** A read breaks on the reader's version, on an output that is missing, or on a producer that is. */
export function judgeReads(scope: GateScope): Judgement {
  return combined([
    { occurrences: unreadableStates(scope), gaps: versionGaps(scope) },
    judgeOutputs(scope),
    judgeProducers(scope),
    { gaps: scope.stacks.flatMap((facts) => gapsOfUnreadCode(scope, facts)) },
  ])
}

/** Whether the change could break a reader of which nothing is known. */
export function mayBreakAnyReader(scope: GateScope): boolean {
  const isDeleted = (facts: StackFacts): boolean => !scope.later(facts)
  return (
    scope.stacksBefore.some(isDeleted) ||
    scope.stacks.some((facts) => removedOutputs(scope, facts).length > 0) ||
    unreadReadersAtRisk(scope).some(({ facts }) => !facts)
  )
}

/**
 * A file that was not read may hold a read that fails. So may a module, but the state records the reads of one that
 * has been applied, so only one that the change brings counts.
 */
function gapsOfUnreadCode(scope: GateScope, facts: StackFacts): GateGap[] {
  const { view, change } = scope
  if (!facts.code || facts.code.isComplete) return []
  const rules = facts.gapsThatHideReads()
  const modulesOf = (stack: StackFacts | null): string[] =>
    stack?.code?.unreadModules().map(({ link: { url, subdir, ref } }) => [url, subdir, ref].join('\n')) ?? []
  const old = modulesOf(scope.earlier(facts))
  const hasNewModule = !!change && modulesOf(facts).some((module) => !old.includes(module))
  const hidesRecordedRead = (view.edgesByConsumer.get(facts.id) ?? []).some(({ seenIn }) => !seenIn.includes('code'))
  return gapsToday(
    view,
    facts,
    rules.filter((rule) => rule === 'unreadable-code' || hasNewModule || hidesRecordedRead),
  )
}
