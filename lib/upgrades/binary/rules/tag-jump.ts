import { describeUse } from '@/lib/analysis/admission'
import { obstacleToBackport } from '@/lib/modules/backport'
import { describeStops, type Subject } from '@/lib/modules/intermediate-tags'
import { laterTagThatKeeps } from '@/lib/modules/planned-tag-jumps'
import { describeSuggestions, type Offer, offersFor, strandingToday } from '@/lib/modules/suggested-tag-jumps'
import { strandingOf, UNSEEN_REPLACEMENTS, warningsOf } from '@/lib/modules/tag-jump'
import { formatRelease, type Release } from '@/lib/terraform/version'
import type { Draft } from '../../rule'
import type { BinaryRule } from '../upgrade'

function costOf(subject: Subject, offer: Offer, to: Release): Draft[] {
  const { view, use } = subject
  const { option, jump } = offer
  const early = jump.atRisk.length === 0 ? strandingToday(subject, offer, to) : null
  const warnings = [...(early ? [strandingOf(early)] : []), ...warningsOf(jump)]
  if (warnings.length === 0) return []

  const keeper = laterTagThatKeeps(subject, option, [to])
  const remedies = [
    jump.stops.length > 0 && `Apply ${describeStops(jump.stops, to)} first.`,
    early && `Do not apply it with ${formatRelease(early.using)}.`,
    early?.stops.length && `If you must, apply ${describeStops(early.stops, early.using)} first.`,
    keeper && `Go straight to \`${keeper.name}\`, which loses none of them.`,
    jump.suggestions.length > 0 &&
      jump.lostDespiteStops > 0 &&
      `If they were renamed, ${describeSuggestions(jump.suggestions)}.`,
    !jump.hasSameCode &&
      !obstacleToBackport(view.modules, use, [to]) &&
      'A backport of the constraint alone avoids the jump.',
    UNSEEN_REPLACEMENTS,
  ]
  const message = `Moving ${describeUse(use)} to \`${jump.to}\` has a cost. ${warnings.join(' ')}`
  return [{ severity: 'warning', message, remedy: remedies.filter(Boolean).join(' '), evidence: [use.evidence] }]
}

export const tagJump: BinaryRule = {
  id: 'tag-jump',
  title: 'The tag that frees it has a cost',
  check({ view, profile, code, to }) {
    if (!code) return []
    return code.uses.flatMap((use) => {
      const subject = { view, profile, code, use }
      return offersFor(subject, to).flatMap((offer) => costOf(subject, offer, to))
    })
  },
}
