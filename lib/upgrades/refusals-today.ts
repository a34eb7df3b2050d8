import type { FleetView } from '@/lib/analysis/fleet-view'
import { providerUsesOf } from '@/lib/analysis/provider-use'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { majorOf, type ProviderVersion } from '@/lib/terraform/provider/address'
import { admitsProvider, lowestAdmitted } from '@/lib/terraform/provider/constraint'
import { language } from './binary/rules/language'
import { legacyProviders } from './binary/rules/legacy-providers'
import { ownState } from './binary/rules/own-state'
import { refusedMoves } from './binary/rules/refused-moves'
import { requiredVersion } from './binary/rules/required-version'
import { type BinaryRule, binaryUpgradeOf } from './binary/upgrade'
import type { Finding } from './finding'
import { judge } from './judge'
import { providerBinary } from './provider/rules/provider-binary'
import { providerState } from './provider/rules/provider-state'
import { TagFinder } from './provider/tag-finder'
import { providerUpgradeOf } from './provider/upgrade'
import { fixedProvidersOf, lockedProvider, refusalsBySchemas } from './rules/locked-provider'
import { missingRef } from './rules/missing-ref'
import { providerConflict } from './rules/provider-conflict'

const BINARY_RULES: readonly BinaryRule[] = [
  missingRef,
  requiredVersion,
  language,
  providerConflict,
  ownState,
  legacyProviders,
  refusedMoves,
]

export interface InstalledProvider {
  source: string
  /** Null where `init` may take any of several majors. */
  version: string | null
}

/**
 * The version of each provider that judges the stack's code. With no lock file and constraints that admit one major,
 * that is the newest schema of that major which they admit, or else the lowest version that they do.
 */
export function installedProviders(view: FleetView, facts: StackFacts): InstalledProvider[] {
  const fixed = facts.code ? fixedProvidersOf(facts.code, facts.releaseInUse) : []
  return providerUsesOf(facts).flatMap(({ name: source, constraints, isInCode }): InstalledProvider[] => {
    if (!isInCode) return []
    const known = fixed.find((provider) => provider.source === source)
    const lowest = lowestAdmitted(constraints)
    if (known || !lowest) return [known ?? { source, version: null }]
    const major = Number(majorOf(lowest))
    const newest = view.providers.schemaFor(source, `${major}.9999.0`)?.schema.version ?? lowest
    const admits = (version: string): boolean => constraints.every((text) => admitsProvider(text, version))
    const isOneMajor = !lowestAdmitted([...constraints, `>= ${major + 1}.0.0`])
    return [{ source, version: isOneMajor ? (admits(newest) ? newest : lowest) : null }]
  })
}

/**
 * What keeps the stack from planning with the binary, providers and modules that its code chooses, by the rules of an
 * upgrade to each. Wrong module calls are not among them, and neither is what tfleet.yaml waives.
 */
export function refusalsToday(view: FleetView, facts: StackFacts): Finding[] {
  const providers = installedProviders(view, facts).filter((each): each is ProviderVersion => each.version !== null)
  const bySchemas: BinaryRule = {
    ...lockedProvider,
    check: ({ code }) => (code ? refusalsBySchemas(view, code, providers) : []),
  }
  const tags = new TagFinder(view)
  // A gate prints these findings, with their remedies.
  const today = { ...binaryUpgradeOf(view, facts, facts.releaseInUse), givesAdvice: true }
  return [
    ...judge(today, [...BINARY_RULES, bySchemas]).findings,
    ...providers.flatMap((provider) => {
      const upgrade = providerUpgradeOf(view, facts, provider, tags)
      return upgrade ? judge(upgrade, [providerBinary, providerState]).findings : []
    }),
  ].filter(({ severity }) => severity === 'blocker' || severity === 'gap')
}
