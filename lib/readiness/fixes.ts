import { cached, compareText } from '@/lib/common/collections'
import type { StackAssessment } from './judge'
import type { Fix } from './types'

export interface RankedFix extends Fix {
  rule: string
  /** The stacks that it takes a blocker from. */
  helps: string[]
  /** How many of those are then left with no blocker. */
  frees: number
}

/** The work that clears the most blockers, first. */
export function rankFixes(stacks: readonly StackAssessment[]): RankedFix[] {
  const ranked = new Map<string, RankedFix>()
  for (const { profile, findings } of stacks) {
    const blockers = findings.filter(({ severity }) => severity === 'blocker')
    const isOnlyFix = new Set(blockers.map(({ fix }) => fix?.title)).size === 1
    for (const { fix, rule } of blockers) {
      if (!fix) continue
      const entry = cached(ranked, fix.title, (): RankedFix => ({ ...fix, rule, helps: [], frees: 0 }))
      if (entry.helps.at(-1) === profile.id) continue
      entry.helps.push(profile.id)
      entry.frees += Number(isOnlyFix)
    }
  }
  return [...ranked.values()].sort(
    (a, b) => b.frees - a.frees || b.helps.length - a.helps.length || compareText(a.title, b.title),
  )
}
