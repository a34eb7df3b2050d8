import { listOf } from '@/lib/common/text'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { formatRelease, isAtLeast } from '@/lib/terraform/version'
import { stateEvidence } from '../rule'
import type { BinaryRule } from './rule'

export const legacyProviders: BinaryRule = {
  id: 'legacy-providers',
  title: 'It needs an apply on 0.13',
  check({ profile, to }) {
    const legacy = profile.legacyProviders
    if (legacy.length === 0 || !holds('refusesLegacyProviders', to)) return []
    const { pinned } = profile.versions
    const skipped =
      pinned && isAtLeast(pinned.version, '0.13.0')
        ? ` The pin says ${formatRelease(pinned)}, but the state shows no apply on 0.13.`
        : ''
    return [
      {
        severity: 'blocker',
        message: `Its state has provider addresses from before 0.13 (${listOf(legacy)}), which ${formatRelease(to)} refuses at init.${skipped}`,
        remedy:
          'Apply once with 0.13.7, or run `terraform state replace-provider` for each provider. Any 0.12 can go straight to 0.13: 0.12.26 is not a required stop.',
        evidence: stateEvidence(profile),
        fix: { title: 'Apply once with 0.13', stack: null },
      },
    ]
  },
}
