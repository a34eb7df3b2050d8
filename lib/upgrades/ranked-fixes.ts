import { cached, compareText, groupBy } from '@/lib/common/collections'
import type { RuleId } from '@/lib/config/rule-ids'
import { fixKey, fixTitle, stackOfFix } from './fix'
import type { StackAssessment } from './judge'

export interface RankedFix {
  key: string
  title: string
  /** The stack that the work is done on, if it is one stack. */
  stack: string | null
  rule: RuleId
  /** The stacks for which it removes a blocker. */
  helps: string[]
  /** How many of those are then left with no blocker. */
  unblocks: number
}

/** The work that the most stacks need, first. */
export function rankFixes(stacks: readonly StackAssessment[]): RankedFix[] {
  const ranked = new Map<string, RankedFix>()
  for (const { facts, findings } of stacks) {
    const blockers = findings.filter(({ severity }) => severity === 'blocker')
    const isOnlyFix = new Set(blockers.map(({ fix }) => fix && fixKey(fix))).size === 1
    for (const { fix, rule } of blockers) {
      if (!fix) continue
      const key = fixKey(fix)
      const entry = cached(ranked, key, (): RankedFix => ({
        key,
        title: fixTitle(fix),
        stack: stackOfFix(fix),
        rule,
        helps: [],
        unblocks: 0,
      }))
      if (entry.helps.at(-1) === facts.id) continue
      entry.helps.push(facts.id)
      entry.unblocks += Number(isOnlyFix)
    }
  }
  // Two repos can have files of one path.
  for (const namesakes of groupBy(ranked.values(), ({ title }) => title).values())
    if (namesakes.length > 1) for (const fix of namesakes) fix.title = fix.key
  return [...ranked.values()].sort(
    (a, b) => b.helps.length - a.helps.length || b.unblocks - a.unblocks || compareText(a.title, b.title),
  )
}
