import { describeUse } from '../modules/admission'
import { jumpOf, warningsOf } from '../modules/jump'
import type { Draft, Rule } from './rule'

export const tagJump: Rule = {
  id: 'tag-jump',
  title: 'The tag that frees it has a cost',
  check: ({ view, profile, code, to }) =>
    (code?.uses ?? []).flatMap((use): Draft[] => {
      const advice = code && view.modules.adviceFor(code, use, to)
      if (!advice?.nearest || advice.admitsAlready) return []
      const jump = jumpOf(view, profile, use, advice.nearest, to)
      const warnings = warningsOf(jump)
      if (warnings.length === 0) return []
      const stops = jump.via.length > 0 ? `Apply ${jump.via.map((tag) => `\`${tag}\``).join(', then ')} first. ` : ''
      return [
        {
          severity: 'warning',
          message: `Moving ${describeUse(use)} to \`${jump.to}\` has a cost. ${warnings.join(' ')}`,
          remedy: `${stops}A backport of the constraint alone avoids the jump. Replacements caused by changed arguments cannot be seen, so read the plan.`,
          evidence: [use.evidence],
        },
      ]
    }),
}
