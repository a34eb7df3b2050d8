import { unique } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import type { RuleId } from '@/lib/config/rule-ids'
import { binaryUpgrades } from './binary/target'
import { moduleUpgrades } from './module/target'
import { providerUpgrades } from './provider/target'
import type { RuleDescription } from './rule'
import type { Target, UpgradeKind } from './target'

/** The binary comes last, since its targets have no prefix. */
const KINDS: readonly UpgradeKind[] = [moduleUpgrades, providerUpgrades, binaryUpgrades]

/** The rules of every kind, in the order in which findings of one severity are shown. */
export const RULES: readonly RuleDescription[] = unique(KINDS.flatMap(({ rules }) => rules))

export const rulesThatOrder: ReadonlySet<RuleId> = new Set(RULES.filter(({ orders }) => orders).map(({ id }) => id))

export function ruleTitle(id: string): string {
  return RULES.find((rule) => rule.id === id)?.title ?? id
}

export function parseTarget(text: string): Target {
  for (const kind of KINDS) {
    const target = kind.parse(text)
    if (target) return target
  }
  throw new UserError(`"${text}" is not a target.`)
}
