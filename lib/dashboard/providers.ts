import { type FleetView, type ProviderUse, providerUsesOf } from '@/lib/analysis'
import { append, compareText, groupBy } from '@/lib/common/collections'
import { hasUpperBound } from '@/lib/terraform/constraint'
import { lowestAdmitted } from '@/lib/terraform/provider/constraint'
import { compareVersions } from '@/lib/terraform/version'
import { memoize } from './memo'

/** The stacks that hold one provider in one way. */
export interface ProviderGroup {
  /** Unique for the provider. */
  key: string
  kind: 'locked' | 'constraint' | 'unbounded' | 'state-only'
  /** The version or the constraint; '' for the other kinds. */
  value: string
  stacks: string[]
}

export interface ProviderRow {
  name: string
  stacks: string[]
  /** Locked versions and constraints, both from the oldest. A stack can be in several. */
  groups: ProviderGroup[]
}

/** The most used first. */
export const providersOf = memoize(({ stackFacts }: FleetView): ProviderRow[] =>
  [...groupBy(stackFacts.flatMap(providerUsesOf), ({ name }) => name)]
    .map(([name, uses]) => ({ name, stacks: uses.map(({ stack }) => stack), groups: groupsOf(uses) }))
    .sort((a, b) => b.stacks.length - a.stacks.length || compareText(a.name, b.name)),
)

function floorOf(constraint: string): string {
  return lowestAdmitted([constraint]) ?? '0.0.0'
}

function groupsOf(uses: readonly ProviderUse[]): ProviderGroup[] {
  const byLock = new Map<string, string[]>()
  const byConstraint = new Map<string, string[]>()
  const [unbounded, stateOnly]: [string[], string[]] = [[], []]
  for (const { stack, locked, constraints, isInCode } of uses) {
    for (const constraint of constraints) append(byConstraint, constraint, stack)
    if (locked) append(byLock, locked, stack)
    else if (!isInCode) stateOnly.push(stack)
    else if (!constraints.some(hasUpperBound)) unbounded.push(stack)
  }
  const group = (kind: ProviderGroup['kind'], value: string, stacks: string[]): ProviderGroup => ({
    key: `${kind} ${value}`.trim(),
    kind,
    value,
    stacks,
  })
  return [
    ...[...byLock].sort(([a], [b]) => compareVersions(a, b)).map((entry) => group('locked', ...entry)),
    ...[...byConstraint]
      .sort(([a], [b]) => compareVersions(floorOf(a), floorOf(b)) || compareText(a, b))
      .map((entry) => group('constraint', ...entry)),
    group('unbounded', '', unbounded),
    group('state-only', '', stateOnly),
  ].filter(({ stacks }) => stacks.length > 0)
}
