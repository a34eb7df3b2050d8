import { stringify } from 'yaml'
import type { FleetView } from '@/lib/analysis/fleet-view'
import { RULE_OF_HAZARD } from '@/lib/analysis/hazards'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { groupBy } from '@/lib/common/collections'
import type { Waiver } from '@/lib/config/policy'
import type { RuleId } from '@/lib/config/rule-ids'
import type { Finding } from './finding'

/** A waiver of these rules covers only the objects that it lists. */
export function isAboutLostObjects({ rule }: Waiver): boolean {
  return rule === RULE_OF_HAZARD.destroy || rule === RULE_OF_HAZARD['at-risk']
}

/** A `tag-jump` warning lists its objects too, but a waiver covers it whole. */
function isWaivedByAddress(rule: RuleId): boolean {
  return rule !== 'tag-jump'
}

/** Splits addresses by the waiver that lists them. Each part needs a finding of its own, to be waived or not. */
export function splitByWaiver({ waivers }: StackFacts, rule: RuleId, addresses: readonly string[]): string[][] {
  const waiverOf = new Map(
    waivers.flatMap((waiver) => (waiver.rule === rule ? (waiver.addresses ?? []) : []).map((one) => [one, waiver])),
  )
  return [...groupBy(addresses, (address) => waiverOf.get(address)).values()]
}

/** The lines of tfleet.yaml that accept the loss of a finding's objects. Null for other findings, and waived ones. */
export function waiverLines(
  { name }: Pick<StackFacts, 'name'>,
  { rule, addresses, waived }: Pick<Finding, 'rule' | 'addresses' | 'waived'>,
): string | null {
  if (addresses.length === 0 || waived || !isWaivedByAddress(rule)) return null
  return stringify(
    { waivers: [{ rule, stacks: name, addresses, reason: 'Say why this is intended' }] },
    { lineWidth: 0 },
  )
}

export function waiverOf(view: FleetView, facts: StackFacts, { rule, related, addresses }: Finding): Waiver | null {
  if (facts.waivers.length === 0) return null
  return facts.waiverFor(
    rule,
    related.map((id) => ({ id, name: view.nameOf(id) })),
    isWaivedByAddress(rule) ? addresses : [],
  )
}

export function withWaiver(finding: Finding, waiver: Waiver | null): Finding {
  if (!waiver) return finding
  return {
    ...finding,
    severity: 'note',
    waived: { severity: finding.severity, reason: waiver.reason, expires: waiver.expires ?? null },
  }
}
