import { stringify } from 'yaml'
import { groupBy } from '@/lib/common/collections'
import type { FleetView } from './fleet-view'
import type { Profile } from './profile'
import type { Finding } from './types'

/** Their waivers cover only the objects that they list. */
export const RULES_OF_LOST_OBJECTS: readonly string[] = ['pending-destroy', 'stranded-objects']

/** Splits addresses by the waiver that lists them. Each part needs a finding of its own, to be waived or not. */
export function splitByWaiver({ waivers }: Profile, rule: string, addresses: readonly string[]): string[][] {
  const waiverOf = new Map(
    waivers.flatMap((waiver) => (waiver.rule === rule ? (waiver.addresses ?? []) : []).map((one) => [one, waiver])),
  )
  return [...groupBy(addresses, (address) => waiverOf.get(address)).values()]
}

/** The lines of tfleet.yaml that accept the loss of a finding's objects. Null for other findings, and waived ones. */
export function waiverLines({ name }: Pick<Profile, 'name'>, { rule, addresses, waived }: Finding): string | null {
  if (addresses.length === 0 || waived) return null
  return stringify(
    { waivers: [{ rule, stacks: name, addresses, reason: 'Say why this is intended' }] },
    { lineWidth: 0 },
  )
}

export function withWaiver(view: FleetView, profile: Profile, finding: Finding): Finding {
  if (profile.waivers.length === 0) return finding
  const related = finding.related.map((id) => ({ id, name: view.nameOf(id) }))
  const waiver = profile.waiverFor(finding.rule, related, finding.addresses)
  if (!waiver) return finding
  return {
    ...finding,
    severity: 'note',
    waived: { severity: finding.severity, reason: waiver.reason, expires: waiver.expires ?? null },
  }
}
