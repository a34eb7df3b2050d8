import { describeUse } from '@/lib/analysis/admission'
import type { FleetView } from '@/lib/analysis/fleet-view'
import type { Profile } from '@/lib/analysis/stack-facts'
import { plural } from '@/lib/common/text'
import type { Release } from '@/lib/terraform/version'
import { describeStops, lossCount, stopsOnTheWay } from './intermediate-tags'

const MAX_WAYS = 3

/** For bumps that are merged but not applied: the earlier tags to apply first, as text without its last full stop. */
export function waysAround(view: FleetView, profile: Profile, using: Release): string | null {
  const code = profile.codeFor(using.tool)
  if (!code) return null
  const ways = code.uses.flatMap((use) => {
    const { tag } = use.link
    const losses = view.replays.of(profile, using, { use, option: null })
    if (tag === null || !losses || lossCount(losses) === 0) return []
    // State does not record the tag that was last applied, so every earlier one is a candidate.
    const { stops, lost, unknown } = stopsOnTheWay(
      { view, profile, code, use },
      { first: 0, to: { tag, using }, earlier: null, resources: profile.stack.state?.summary?.resources },
    )
    const rest = lost > 0 ? `, which still loses ${plural(lost, 'object')}` : ''
    const doubt = unknown > 0 ? `; at a stop, it is not known what becomes of ${plural(unknown, 'object')}` : ''
    return stops.length > 0 ? [`Apply ${describeStops(stops, using)} before ${describeUse(use)}${rest}${doubt}`] : []
  })
  const more =
    ways.length > MAX_WAYS ? [`${plural(ways.length - MAX_WAYS, 'more call needs', 'more calls need')} a stop`] : []
  return [...ways.slice(0, MAX_WAYS), ...more].join('. ') || null
}
