import type { Waiver } from '@/lib/config/policy'
import type { FleetView } from './fleet-view'
import type { Profile } from './profile'
import { isSelected } from './selection'
import type { Finding } from './types'

/** A waiver names the other stacks that it covers, so it never extends to a reader that came later. */
export function waiverFor(
  view: FleetView,
  { stack }: Profile,
  rule: string,
  related: readonly string[],
): Waiver | undefined {
  return view.policy.waivers.find(
    (waiver) =>
      waiver.rule === rule &&
      (!waiver.expires || waiver.expires >= view.today) &&
      isSelected(waiver.stacks, stack) &&
      related.every((id) => waiver.related.includes(id) || waiver.related.includes(view.nameOf(id))),
  )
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
