import { compareText } from '@/lib/common/collections'
import type { StackAssessment, Target } from '@/lib/upgrades'
import { VERDICTS } from '@/lib/upgrades/verdicts'

type Comparison = (a: StackAssessment, b: StackAssessment, direction: number, target: Target) => number

/** Stacks that lack the value come last in both directions. */
function by<Value>(
  read: (stack: StackAssessment) => Value | null | undefined,
  compare: (a: Value, b: Value, target: Target) => number,
): Comparison {
  return (a, b, direction, target) => {
    const [left, right] = [read(a) ?? null, read(b) ?? null]
    return left === null || right === null
      ? Number(left === null) - Number(right === null)
      : direction * compare(left, right, target)
  }
}

const COMPARISONS = {
  name: by(({ facts }) => facts.name, compareText),
  verdict: by(
    ({ verdict }) => VERDICTS.indexOf(verdict),
    (a, b) => a - b,
  ),
  version: by(
    ({ current }) => current,
    (a, b, target) => target.compareVersions(a, b),
  ),
  repo: by(({ facts }) => facts.stack.code?.repo, compareText),
  environment: by(({ facts }) => facts.environment, compareText),
  owner: by(({ facts }) => facts.stack.code?.owners[0]?.toLowerCase(), compareText),
}

export type SortColumn = keyof typeof COMPARISONS

export interface Sort {
  column: SortColumn
  descending: boolean
}

/** Reads `version` or `-version`. Anything else sorts by name. */
export function parseSort(text: string | null): Sort {
  const column = text?.replace(/^-/, '') ?? ''
  return Object.hasOwn(COMPARISONS, column)
    ? { column: column as SortColumn, descending: column !== text }
    : { column: 'name', descending: false }
}

export function sortStacks(
  stacks: readonly StackAssessment[],
  { column, descending }: Sort,
  target: Target,
): StackAssessment[] {
  return stacks.toSorted((a, b) => COMPARISONS[column](a, b, descending ? -1 : 1, target))
}
