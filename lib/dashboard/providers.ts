import { append, compareText, groupBy, unique } from '@/lib/common/collections'
import type { FleetView } from '@/lib/readiness/fleet-view'
import type { Profile } from '@/lib/readiness/profile'
import { hasUpperBound } from '@/lib/terraform/constraint'
import { providerName } from '@/lib/terraform/lock-file'
import { compareVersions } from '@/lib/terraform/version'
import { memoize } from './memo'

/** What one stack asks of one provider. */
export interface ProviderUse {
  stack: string
  name: string
  locked: string | null
  /** From its own code and from its modules. */
  constraints: string[]
  /** False when only its state names the provider, and state records no version. */
  isInCode: boolean
}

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
  /** Locked versions from the newest, and constraints from the most used. A stack can be in several. */
  groups: ProviderGroup[]
}

/** The provider of `terraform_remote_state`, under its address and its name before 0.13. It has no version of its own. */
const BUILT_IN = new Set(['terraform.io/builtin/terraform', providerName('terraform')])

export function providerUsesOf({ id, code, stack }: Profile): ProviderUse[] {
  const required = code?.all('providers') ?? []
  const locks = new Map(Object.entries(stack.code?.lockedProviders ?? {}))
  const inCode = new Set([...required.map(({ name }) => name), ...locks.keys()])
  const codeTypes = new Set([...inCode].map((name) => name.split('/').at(-1)))
  // A state from before 0.13 gives no namespace, so the code says whose provider it is.
  const inState = (stack.state?.summary?.providers ?? []).filter((name) => !codeTypes.has(name)).map(providerName)
  return unique([...inCode, ...inState])
    .filter((name) => !BUILT_IN.has(name))
    .map((name) => ({
      stack: id,
      name,
      locked: locks.get(name) ?? null,
      constraints: unique(required.flatMap((provider) => (provider.name === name ? provider.constraints : []))),
      isInCode: inCode.has(name),
    }))
}

/** The most used first. */
export const providersOf = memoize(({ profiles }: FleetView): ProviderRow[] =>
  [...groupBy(profiles.flatMap(providerUsesOf), ({ name }) => name)]
    .map(([name, uses]) => ({ name, stacks: uses.map(({ stack }) => stack), groups: groupsOf(uses) }))
    .sort((a, b) => b.stacks.length - a.stacks.length || compareText(a.name, b.name)),
)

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
    ...[...byLock].sort(([a], [b]) => compareVersions(b, a)).map((entry) => group('locked', ...entry)),
    ...[...byConstraint].sort(([, a], [, b]) => b.length - a.length).map((entry) => group('constraint', ...entry)),
    group('unbounded', '', unbounded),
    group('state-only', '', stateOnly),
  ].filter(({ stacks }) => stacks.length > 0)
}
