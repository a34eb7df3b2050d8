import type { StackFacts } from '@/lib/analysis/stack-facts'
import { listOf } from '@/lib/common/text'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { formatRelease, isAtLeast, type Release } from '@/lib/terraform/version'
import { stateEvidence } from '../../rule'
import type { BinaryRule } from '../upgrade'

/** Whether the release refuses the provider addresses in the stack's state at `init`. */
export function refusesProviders({ legacyProviders }: StackFacts, release: Release): boolean {
  return legacyProviders.length > 0 && holds('refusesLegacyProviders', release)
}

/** For the plan, which follows waivers. A state that was not read, and is from before 0.13, almost surely has providers. */
export function needsProviderRewrite(facts: StackFacts, release: Release): boolean {
  const { stack, versions } = facts
  if (facts.waives('legacy-providers')) return false
  if (stack.state?.summary) return refusesProviders(facts, release)
  const isOld = stack.missingState !== 'absent' && !isAtLeast(versions.effective?.version ?? '0.13.0', '0.13.0')
  return isOld && holds('refusesLegacyProviders', release)
}

export const legacyProviders: BinaryRule = {
  id: 'legacy-providers',
  title: 'The stack needs an apply with 0.13',
  check({ facts, to }) {
    const legacy = facts.legacyProviders
    if (!refusesProviders(facts, to)) return []
    const { pinned } = facts.versions
    const skipped =
      pinned && isAtLeast(pinned.version, '0.13.0')
        ? ` The pin says ${formatRelease(pinned)}, but the state shows no apply on 0.13.`
        : ''
    return [
      {
        severity: 'blocker',
        message: `Its state has provider addresses from before 0.13 (${listOf(legacy)}), which ${formatRelease(to)} refuses at init.${skipped}`,
        remedy:
          'Apply once with 0.13.7, or run `terraform state replace-provider` for each provider. Any 0.12 can go straight to 0.13: 0.12.26 is not needed first.',
        evidence: stateEvidence(facts),
        fix: { kind: 'apply-with-0.13' },
      },
    ]
  },
}
