import type { Waiver } from '@/lib/config/policy'
import type { FleetView } from './fleet-view'
import type { Profile, Read } from './profile'
import { failureToday } from './reads'
import type { Finding } from './types'

/** A waiver names the other stacks that it covers, so it never extends to a reader that came later. */
export function waiverFor(
  view: FleetView,
  { waivers }: Profile,
  rule: string,
  related: readonly string[],
): Waiver | undefined {
  return waivers.find(
    (waiver) =>
      waiver.rule === rule &&
      related.every((id) => waiver.related.includes(id) || waiver.related.includes(view.nameOf(id))),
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
  const waiver = waiverFor(view, profile, finding.rule, finding.related)
  if (!waiver) return finding
  return {
    ...finding,
    severity: 'note',
    waived: { severity: finding.severity, reason: waiver.reason, expires: waiver.expires ?? null },
  }
}
