import type { FleetView } from '@/lib/analysis/fleet-view'
import { type ProviderUse, providerUsesOf, requirementsIn } from '@/lib/analysis/provider-use'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { majorOf, type ProviderVersion } from '@/lib/terraform/provider/address'
import { admitsProvider } from '@/lib/terraform/provider/constraint'
import { isAtLeast } from '@/lib/terraform/version'
import type { Rule, Upgrade } from '../rule'
import { ownBinaries, tagChange, type Verification } from '../verification'
import type { TagFinder } from './tag-finder'

/** One stack going straight to one version of a provider, with the binary that it has. */
export interface ProviderUpgrade extends Upgrade, ProviderVersion {
  /** Null when only code that was not read could use the provider. */
  use: ProviderUse | null
  tags: TagFinder
}

export type ProviderRule = Rule<ProviderUpgrade>

export type UpgradeOf = (facts: StackFacts) => ProviderUpgrade | null

/** Without a lock file `init` takes the newest version that is admitted, so `~> 6.0` has every 6.x. `>= 4.0` promises no 6. */
function installsAtLeast({ locked, current, constraints }: ProviderUse, version: string): boolean {
  if (locked || !current || majorOf(current) !== majorOf(version)) return false
  return constraints.every((text) => admitsProvider(text, version))
}

/** Null for a stack that is known not to use the provider. */
export function providerUpgradeOf(
  view: FleetView,
  facts: StackFacts,
  { source, version }: ProviderVersion,
  tags: TagFinder,
): ProviderUpgrade | null {
  const use = providerUsesOf(facts).find(({ name }) => name === source) ?? null
  const mayUseIt = facts.gapsThatHideReads().length > 0 || !!facts.code?.unreadModules().length
  if (!use && !mayUseIt) return null
  const current = use?.current ?? null
  const isPast = current !== null && isAtLeast(current, version)
  const hasReachedTarget = isPast || (!!use && installsAtLeast(use, version))
  return {
    view,
    facts,
    source,
    use,
    tags,
    current,
    version: isPast ? current : version,
    to: facts.releaseInUse,
    code: facts.code,
    hasReachedTarget,
    // A state does not record the versions of its providers.
    isApplied: false,
    verification: () => verificationOf(view, facts, { source, version: isPast ? current : version }, tags),
  }
}

/** A module that does not work with the provider gets the tag that the plan gives it. */
function verificationOf(view: FleetView, facts: StackFacts, goal: ProviderVersion, tags: TagFinder): Verification {
  const { code, releaseInUse } = facts
  const registry = code && requirementsIn(code, goal.source).find((each) => each.registry)?.registry
  return {
    target: `provider:${goal.source}@${goal.version}`,
    binaries: ownBinaries(facts),
    provider: { ...goal, registry: registry ?? undefined },
    tags: (code?.uses ?? []).flatMap((use) => {
      const working = code && tags.adviceFor(code, use, goal, releaseInUse)?.working
      return working ? [tagChange(view, use, working.name)] : []
    }),
  }
}
