import { blockingReaders, type FleetView, hazards } from '@/lib/analysis'
import { plural } from '@/lib/common/text'
import { type Assessment, codeReadiness, countOf, rankFixes } from '@/lib/upgrades'
import { memoize } from './memo'

/** Ranked by the stacks that need each fix or, with `byUnblocked`, by those that need nothing else. */
export const fixesOf = memoize(({ stacks }: Assessment, byUnblocked?: boolean) => {
  const fixes = rankFixes(stacks)
  return byUnblocked ? fixes.sort((a, b) => b.unblocks - a.unblocks) : fixes
})

export const blockingReadersOf = memoize(({ view, target }: Assessment) =>
  target.binary ? blockingReaders(view, target.binary) : [],
)
export const hasNoCode = memoize(({ stackFacts }: FleetView) => stackFacts.every(({ code }) => !code))

export const hazardsOf = memoize(hazards)

/** Where the fleet stands, in a sentence. */
export function standingOf({ view, stacks }: Assessment): string {
  const [done, ready] = [countOf(stacks, 'done'), countOf(stacks, 'ready')]
  if (done === stacks.length) return 'Every stack is done.'
  const withoutBucket = codeReadiness(view, stacks)
  if (withoutBucket) return `${withoutBucket.headline} ${withoutBucket.advice}`
  const canGo = ready === 0 ? 'none is ready to go' : `${plural(ready, 'is', 'are')} ready to go now`
  return `Of ${plural(stacks.length, 'stack')}, ${done === 0 ? 'none is' : plural(done, 'is', 'are')} done and ${canGo}.`
}
