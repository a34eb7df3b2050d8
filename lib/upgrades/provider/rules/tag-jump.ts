import { describeUse } from '@/lib/analysis/admission'
import { describeStops } from '@/lib/modules/intermediate-tags'
import { describeSuggestions } from '@/lib/modules/suggested-tag-jumps'
import { lostIn, UNSEEN_REPLACEMENTS, warningsOf } from '@/lib/modules/tag-jump'
import { tagJump } from '../../binary/rules/tag-jump'
import type { FindingDraft } from '../../rule'
import { adviceFor, jumpTo } from '../tag-advice'
import type { ProviderRule } from '../upgrade'

/** The rule of binary targets, for the tags that a provider's version calls for. */
export const providerTagJump: ProviderRule = {
  ...tagJump,
  check: (upgrade) =>
    (upgrade.code?.uses ?? []).flatMap((use): FindingDraft[] => {
      const option = adviceFor(upgrade, use)?.working
      const jump = option && jumpTo(upgrade, use, option)
      const warnings = jump ? warningsOf(jump) : []
      if (!jump || warnings.length === 0) return []
      const remedies = [
        jump.stops.length > 0 && `Apply ${describeStops(jump.stops, upgrade.to)} first.`,
        jump.suggestions.length > 0 &&
          jump.lostDespiteStops > 0 &&
          `If they were renamed, ${describeSuggestions(jump.suggestions)}.`,
        UNSEEN_REPLACEMENTS,
      ]
      const message = `Upgrading ${describeUse(use)} to \`${jump.to}\` needs care. ${warnings.join(' ')}`
      return [
        {
          severity: 'warning',
          message,
          remedy: remedies.filter(Boolean).join(' '),
          addresses: lostIn(jump),
          evidence: [use.evidence],
        },
      ]
    }),
}
