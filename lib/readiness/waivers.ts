import { stringify } from 'yaml'
import { groupBy } from '@/lib/common/collections'
import type { Waiver } from '@/lib/config/policy'
import type { FleetView } from './fleet-view'
import type { Profile, Read } from './profile'
import { failureToday } from './reads'
import type { Finding } from './types'

/** Their waivers cover only the objects that they list. */
export const RULES_OF_LOST_OBJECTS: readonly string[] = ['pending-destroy', 'stranded-objects']

/** A waiver names the other stacks and the objects that it covers, so it never extends to one that came later. */
export function waiverFor(
  view: FleetView,
  { waivers }: Profile,
  rule: string,
  related: readonly string[],
  addresses: readonly string[] = [],
): Waiver | undefined {
  return waivers.find((waiver) => {
    if (waiver.rule !== rule) return false
    const listed = new Set(waiver.addresses)
    return (
      related.every((id) => waiver.related.includes(id) || waiver.related.includes(view.nameOf(id))) &&
      addresses.every((address) => listed.has(address))
    )
  })
}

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

/** The team accepts that the producer's moves leave this read broken. */
export function isWaivedOnProducer(view: FleetView, read: Read): boolean {
  const { reader, producer } = read
  return producer.waivers.length > 0 && !!waiverFor(view, producer, ruleFor(read, 'reader-breaks'), [reader.id])
}

/** The team accepts that the reader moves to a release that cannot read this state. */
export function isWaivedOnReader(view: FleetView, read: Read): boolean {
  const { profile } = read.reader
  return (
    !!profile?.waivers.length && !!waiverFor(view, profile, ruleFor(read, 'producer-unreadable'), [read.producer.id])
  )
}

function ruleFor(read: Read, ofRemoteState: string): string {
  if (failureToday(read)) return 'broken-read'
  return read.method === 'output' ? 'dependency-outputs' : ofRemoteState
}

export function withWaiver(view: FleetView, profile: Profile, finding: Finding): Finding {
  const waiver = waiverFor(view, profile, finding.rule, finding.related, finding.addresses)
  if (!waiver) return finding
  return {
    ...finding,
    severity: 'note',
    waived: { severity: finding.severity, reason: waiver.reason, expires: waiver.expires ?? null },
  }
}
