import type { StackAssessment } from '@/lib/upgrades'

export const STACK_SET_NAMES = [
  'behind',
  'gaps',
  'no-code',
  'no-state',
  'unpinned',
  'unconfirmed',
  'code-ready',
] as const

export type StackSetName = (typeof STACK_SET_NAMES)[number]

interface StackSet {
  label: string
  holds(stack: StackAssessment): boolean
}

/** The values of the filter `only`: what is worth counting in a fleet, besides verdicts and findings. */
export const STACK_SETS: Record<StackSetName, StackSet> = {
  behind: {
    label: 'Not on the target yet',
    holds: ({ hasReachedTarget }) => !hasReachedTarget,
  },
  gaps: {
    label: 'Missing evidence could hide a blocker',
    holds: ({ findings }) => findings.some(({ severity }) => severity === 'gap'),
  },
  'no-code': { label: 'State without code', holds: ({ facts }) => !facts.stack.code },
  'no-state': {
    label: 'No readable state',
    holds: ({ facts: { stack } }) => !stack.state || !!stack.state.fault,
  },
  unpinned: {
    label: 'Version not pinned or attested',
    holds: ({ facts: { versions } }) => versions.basis === 'state' || versions.basis === null,
  },
  unconfirmed: {
    label: 'Version not confirmed by state',
    holds: ({ facts: { versions } }) => versions.release !== null && !versions.confirmed,
  },
  'code-ready': {
    label: 'Only its state is left to check',
    holds: ({ verdict, codeVerdict }) => verdict === 'unverified' && codeVerdict === 'ready',
  },
}
