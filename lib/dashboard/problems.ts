import type { Problem, ProblemKind } from '@/lib/fleet/model'

/**
 * In the order in which they are shown. Suggestions and sources come first, since each can account for many other
 * problems.
 */
export const PROBLEM_LABELS: Record<ProblemKind, string> = {
  source: 'Source not read',
  suggestion: 'Suggested lines',
  'unreadable-state': 'Unreadable state',
  'unreadable-code': 'Unreadable code',
  'unmatched-pattern': 'Pattern that matches no file',
  'unread-module': 'Module not read',
  'shared-state': 'State used by several folders',
  'unresolved-backend': 'Unresolved backend',
  'unresolved-read': 'Unresolved read',
  'unowned-read': 'Read of an unknown state',
  'missing-dependency': 'Missing dependency',
  'code-without-state': 'Code without state',
  'state-without-code': 'State without code',
  'unused-setting': 'Atlantis setting that reaches no stack',
  'unread-file': 'Unread file that affects no verdict',
}

export interface ProblemList {
  kinds: { kind: ProblemKind; count: number }[]
  /** Null for all. */
  kind: ProblemKind | null
  problems: Problem[]
}

export function listProblems(all: readonly Problem[], askedKind: string | null, stack: string | null): ProblemList {
  const inScope = stack ? all.filter(({ stacks }) => stacks.includes(stack)) : all
  const groups = (Object.keys(PROBLEM_LABELS) as ProblemKind[])
    .map((kind) => ({ kind, problems: inScope.filter((problem) => problem.kind === kind) }))
    .filter(({ problems }) => problems.length > 0)
  const chosen = groups.find(({ kind }) => kind === askedKind)
  return {
    kinds: groups.map(({ kind, problems }) => ({ kind, count: problems.length })),
    kind: chosen?.kind ?? null,
    problems: chosen?.problems ?? groups.flatMap(({ problems }) => problems),
  }
}
