import type { Assessment, StackAssessment } from '@/lib/readiness/assess'
import { rankFixes } from '@/lib/readiness/fixes'
import { brokenByNextApply, brokenToday, fragileReaders } from '@/lib/readiness/reads'
import { hasReached } from '@/lib/readiness/versions'
import { memoize } from './memo'

export const fixesOf = memoize(({ stacks }: Assessment) => rankFixes(stacks))
export const brokenReadsOf = memoize(brokenToday)
export const endangeredReadsOf = memoize(brokenByNextApply)
export const fragileReadersOf = memoize(({ view, target }: Assessment) => fragileReaders(view, target))

/** What the overview counts besides verdicts. Each figure leads to the stacks that it counts. */
export const STACK_SETS = {
  'no-code': { label: 'State without code', holds: ({ profile }) => !profile.stack.code },
  'no-state': {
    label: 'Code without readable state',
    holds: ({ profile: { stack } }) => !!stack.code && (!stack.state || !!stack.state.fault),
  },
  unpinned: {
    label: 'Version not pinned or attested',
    holds: ({ profile: { versions } }) => versions.basis === 'state' || versions.basis === null,
  },
  unconfirmed: {
    label: 'Version not confirmed by state',
    holds: ({ profile: { versions } }) => versions.release !== null && !versions.confirmed,
  },
  gaps: {
    label: 'A gap could hide a blocker',
    holds: ({ findings }) => findings.some(({ severity }) => severity === 'gap'),
  },
  'at-risk': {
    label: 'The next apply can destroy objects',
    holds: ({ findings }) => findings.some(({ rule, waived }) => DESTRUCTIVE_RULES.includes(rule) && !waived),
  },
} satisfies Record<string, { label: string; holds(stack: StackAssessment): boolean }>

export const DESTRUCTIVE_RULES = ['pending-destroy', 'stranded-objects']

export type StackSetName = keyof typeof STACK_SETS

export function isStackSetName(name: string): name is StackSetName {
  return Object.hasOwn(STACK_SETS, name)
}

export const stacksIn = memoize(({ stacks }: Assessment, name: StackSetName) => stacks.filter(STACK_SETS[name].holds))

/** The stacks that do not run the target yet, whatever their verdict. */
export const countBehind = memoize(
  ({ view, target }: Assessment) =>
    view.profiles.filter(({ versions }) => !hasReached(versions.release, target)).length,
)
