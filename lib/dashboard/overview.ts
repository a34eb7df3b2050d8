import { plural } from '@/lib/common/text'
import { countOf } from '@/lib/readiness/assess'
import { rankFixes } from '@/lib/readiness/fixes'
import type { FleetView } from '@/lib/readiness/fleet-view'
import type { StackAssessment } from '@/lib/readiness/judge'
import { brokenByNextApply, brokenToday, type FailingRead, fragileReaders } from '@/lib/readiness/reads'
import type { Assessment } from '@/lib/readiness/target'
import type { Finding } from '@/lib/readiness/types'
import { memoize } from './memo'
import { DESTRUCTIVE_RULES } from './next-action'

/** What is wrong now, whatever the target. */
export type Hazard =
  | { kind: 'broken-read' | 'endangered-read'; read: FailingRead }
  | { kind: 'loss'; stack: StackAssessment; finding: Finding }

/** By the stacks that each leaves with no blocker or, with `byReach`, by all that it takes one from. */
export const fixesOf = memoize(({ stacks }: Assessment, byReach?: boolean) => {
  const fixes = rankFixes(stacks)
  return byReach ? fixes.sort((a, b) => b.helps.length - a.helps.length) : fixes
})

export const fragileReadersOf = memoize(({ view, target }: Assessment) =>
  target.binary ? fragileReaders(view, target.binary) : [],
)
export const hasNoCode = memoize(({ profiles }: FleetView) => profiles.every(({ code }) => !code))

export const hazardsOf = memoize(({ view, stacks }: Assessment): Hazard[] => [
  ...brokenToday(view).map((read): Hazard => ({ kind: 'broken-read', read })),
  ...stacks.flatMap((stack) =>
    stack.findings
      .filter(({ rule, waived }) => DESTRUCTIVE_RULES.includes(rule) && !waived)
      .map((finding): Hazard => ({ kind: 'loss', stack, finding })),
  ),
  ...brokenByNextApply(view).map((read): Hazard => ({ kind: 'endangered-read', read })),
])

/** Where the fleet stands, in a sentence. */
export function standingOf({ stacks }: Assessment): string {
  const [done, ready] = [countOf(stacks, 'done'), countOf(stacks, 'ready')]
  if (done === stacks.length) return 'Every stack is done.'
  const canGo = ready === 0 ? 'none is ready to go' : `${plural(ready, 'is', 'are')} ready to go now`
  return `Of ${plural(stacks.length, 'stack')}, ${done === 0 ? 'none is' : plural(done, 'is', 'are')} done and ${canGo}.`
}
