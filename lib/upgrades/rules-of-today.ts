import type { StackFacts } from '@/lib/analysis/stack-facts'
import { brokenRead } from './binary/rules/broken-read'
import { type BinaryRule, binaryUpgradeOf } from './binary/upgrade'
import type { FindingDraft, Rule, Upgrade } from './rule'

/** A rule of binary targets, for an upgrade that leaves the binary as it is. */
export function asOfToday<Kind extends Upgrade>(
  rule: BinaryRule,
  adjust = (finding: FindingDraft, _: Kind): FindingDraft => finding,
): Rule<Kind> {
  return {
    ...rule,
    check: (upgrade) =>
      rule.check(binaryUpgradeOf(upgrade.view, upgrade.facts, upgrade.to)).map((found) => adjust(found, upgrade)),
  }
}

function isItsOwnRead({ producers, selfRead }: StackFacts, { related = [] }: FindingDraft): boolean {
  return [...producers, selfRead].some((read) => read?.today.failure && related.includes(read.producer.id))
}

/** A stack that cannot read a state cannot plan. That another cannot read its state is no obstacle. */
export const brokenReadToday: Rule = asOfToday(brokenRead, (finding, { facts }) =>
  isItsOwnRead(facts, finding) ? finding : { ...finding, severity: 'warning' },
)
