import { describeUse, featuresIn } from '@/lib/analysis/admission'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { groupBy } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import { featureOf, featureStatus } from '@/lib/terraform/compatibility/features'
import { describeReleases } from '@/lib/terraform/compatibility/state-reads'
import { formatRelease, type Release } from '@/lib/terraform/version'
import { type FindingDraft, MAX_EVIDENCE } from '../../rule'
import type { BinaryRule } from '../upgrade'

/** For the plan, which follows waivers: whether the release rejects something in the stack's code. */
export function hasBlockingFeature(facts: StackFacts, release: Release): boolean {
  const code = facts.waives('language') ? null : facts.codeFor(release.tool)
  return !!code && featuresIn(code).some(({ feature }) => featureStatus(feature, release) === 'error')
}

export const language: BinaryRule = {
  id: 'language',
  title: 'The code uses unsupported or deprecated features',
  check({ code, to, hasReachedTarget }) {
    const flagged = code ? featuresIn(code).filter(({ feature }) => featureStatus(feature, to) !== 'accepted') : []
    return [...groupBy(flagged, ({ feature, use }) => `${feature} ${use?.address}`).values()].flatMap(
      (uses): FindingDraft[] => {
        const [first] = uses
        if (!first) return []
        const { feature, use } = first
        const { what, instead } = featureOf(feature)
        const isError = featureStatus(feature, to) === 'error'
        const where = `${use ? `In ${describeUse(use)}, the` : 'The'} code uses ${what}${uses.length > 1 ? ` in ${plural(uses.length, 'place')}` : ''}`
        const acceptedBy = (): string =>
          `It needs one of these: ${describeReleases((release) => featureStatus(feature, release) !== 'error').join(', ')}.`
        return [
          {
            severity: isError ? 'blocker' : hasReachedTarget ? 'note' : 'warning',
            message: `${where}, which ${formatRelease(to)} ${isError ? 'rejects' : 'warns about'}.`,
            remedy: `${instead ?? acceptedBy()}${use ? ' Look for a later tag that does not use it.' : ''}`,
            evidence: uses.slice(0, MAX_EVIDENCE).map(({ evidence }) => evidence),
            fix: isError ? { kind: 'remove-feature', feature, repo: use?.link.repo ?? null } : null,
          },
        ]
      },
    )
  },
}
