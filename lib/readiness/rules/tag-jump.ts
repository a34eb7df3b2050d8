import { formatRelease, type Release } from '@/lib/terraform/version'
import { describeUse } from '../modules/admission'
import { obstacleToBackport } from '../modules/backport'
import { laterTagThatKeeps } from '../modules/bumps'
import { strandingOf, UNSEEN_REPLACEMENTS, warningsOf } from '../modules/jump'
import { describeSuggestions, type Offer, offersFor, strandingToday } from '../modules/offer'
import { describeStops, type Subject } from '../modules/stops'
import type { Draft } from '../rule'
import type { BinaryRule } from './rule'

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
