import { describeUse } from '@/lib/analysis/admission'
import { unique } from '@/lib/common/collections'
import { obstacleToBackport } from '@/lib/modules/backport'
import { describeStops, type UseInStack } from '@/lib/modules/intermediate-tags'
import { laterTagThatKeeps } from '@/lib/modules/planned-tag-jumps'
import {
  describeSuggestions,
  orderingBugToday,
  suggestedJumpsFor,
  type SuggestedTagJump,
} from '@/lib/modules/suggested-tag-jumps'
import { describeOrderingBug, lostIn, UNSEEN_REPLACEMENTS, warningsOf } from '@/lib/modules/tag-jump'
import { formatRelease, type Release } from '@/lib/terraform/version'
import type { FindingDraft } from '../../rule'
import type { BinaryRule } from '../upgrade'

function costOf(subject: UseInStack, suggestion: SuggestedTagJump, to: Release): FindingDraft[] {
  const { view, use } = subject
  const { option, jump } = suggestion
  const early = jump.atRisk.length === 0 ? orderingBugToday(subject, suggestion, to) : null
  const warnings = [...(early ? [describeOrderingBug(early)] : []), ...warningsOf(jump)]
  if (warnings.length === 0) return []

  const laterTag = laterTagThatKeeps(subject, option, [to])
  const remedies = [
    jump.stops.length > 0 && `Apply ${describeStops(jump.stops, to)} first.`,
    early && `Do not apply it with ${formatRelease(early.using)}.`,
    early?.stops.length && `If you must, apply ${describeStops(early.stops, early.using)} first.`,
    laterTag && `Go straight to \`${laterTag.name}\`, which destroys none of them.`,
    jump.suggestions.length > 0 &&
      jump.lostDespiteStops > 0 &&
      `If they were renamed, ${describeSuggestions(jump.suggestions)}.`,
    !jump.hasSameCode &&
      !obstacleToBackport(view.modules, use, [to]) &&
      'To avoid the newer tag, backport only the constraint.',
    UNSEEN_REPLACEMENTS,
  ]
  const message = `Upgrading ${describeUse(use)} to \`${jump.to}\` needs care. ${warnings.join(' ')}`
  return [
    {
      severity: 'warning',
      message,
      remedy: remedies.filter(Boolean).join(' '),
      addresses: unique([early, jump].flatMap((one) => (one ? lostIn(one) : []))),
      evidence: [use.evidence],
    },
  ]
}

export const tagJump: BinaryRule = {
  id: 'tag-jump',
  title: 'The module upgrade that it needs has side effects',
  check({ view, facts, code, to, givesAdvice }) {
    if (!code || !givesAdvice) return []
    return code.uses.flatMap((use) => {
      const subject = { view, facts, code, use }
      return suggestedJumpsFor(subject, to).flatMap((suggestion) => costOf(subject, suggestion, to))
    })
  },
}
