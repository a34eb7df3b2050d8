import { append, cached, compareText, unique } from '@/lib/common/collections'
import type { FleetView } from '@/lib/readiness/fleet-view'
import type { Profile } from '@/lib/readiness/profile'
import { hasUpperBound } from '@/lib/terraform/constraint'
import { providerName } from '@/lib/terraform/lock-file'
import { compareVersions } from '@/lib/terraform/version'
import { memoize } from './memo'

export interface ProviderGroup {
  value: string
  stacks: string[]
}

export interface ProviderRow {
  name: string
  stacks: string[]
  /** By the version in a lock file, newest first. */
  locked: ProviderGroup[]
  /** By constraint, the most used first. A stack counts under each one that its code and modules hold. */
  constraints: ProviderGroup[]
  /** Their code needs the provider, and neither a lock file nor an upper bound holds it. */
  unbounded: string[]
  /** Only their state names the provider, and state records no version. */
  onlyInState: string[]
}

interface Tally extends Omit<ProviderRow, 'locked' | 'constraints'> {
  locked: Map<string, string[]>
  constraints: Map<string, string[]>
}

/** The most used first. */
export const providersOf = memoize(({ profiles }: FleetView): ProviderRow[] => {
  const tallies = new Map<string, Tally>()
  for (const profile of profiles) count(profile, tallies)
  const groupsOf = (groups: Map<string, string[]>): ProviderGroup[] =>
    [...groups].map(([value, stacks]) => ({ value, stacks }))
  return [...tallies.values()]
    .map((tally) => ({
      ...tally,
      locked: groupsOf(tally.locked).sort((a, b) => compareVersions(b.value, a.value)),
      constraints: groupsOf(tally.constraints).sort(
        (a, b) => b.stacks.length - a.stacks.length || compareText(a.value, b.value),
      ),
    }))
    .sort((a, b) => b.stacks.length - a.stacks.length || compareText(a.name, b.name))
})

function count({ id, code, stack }: Profile, tallies: Map<string, Tally>): void {
  const required = code?.all('providers') ?? []
  const locks = new Map(Object.entries(stack.code?.lockedProviders ?? {}))
  const inCode = new Set([...required.map(({ name }) => name), ...locks.keys()])
  const codeTypes = new Set([...inCode].map((name) => name.split('/').at(-1)))
  // A state from before 0.13 gives no namespace, so the code says whose provider it is.
  const inState = (stack.state?.summary?.providers ?? []).filter((name) => !codeTypes.has(name)).map(providerName)

  for (const name of new Set([...inCode, ...inState])) {
    const tally = cached(tallies, name, (): Tally => ({
      name,
      stacks: [],
      locked: new Map(),
      constraints: new Map(),
      unbounded: [],
      onlyInState: [],
    }))
    const constraints = unique(required.flatMap((provider) => (provider.name === name ? provider.constraints : [])))
    const locked = locks.get(name)
    tally.stacks.push(id)
    for (const constraint of constraints) append(tally.constraints, constraint, id)
    if (locked) append(tally.locked, locked, id)
    else if (!inCode.has(name)) tally.onlyInState.push(id)
    else if (!constraints.some(hasUpperBound)) tally.unbounded.push(id)
  }
}
