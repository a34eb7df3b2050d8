import type { Release } from '@/lib/terraform/version'
import type { FleetView } from '../fleet-view'
import type { Profile } from '../profile'
import { describeUse } from './admission'
import { stopsOnTheWay } from './stops'

/** For a bump that is merged but not applied: the earlier tags to apply first, as a sentence without its full stop. */
export function waysAround(view: FleetView, profile: Profile, using: Release): string | null {
  for (const use of profile.codeFor(using.tool)?.uses ?? []) {
    const { options, start } = view.modules.optionsFor(use, using.tool)
    const current = options[start]
    // State does not record the tag that was last applied, so every earlier one is a candidate.
    const stops =
      current?.name === use.link.tag ? stopsOnTheWay(view, profile, use, options.slice(0, start), current, using) : []
    if (stops.length > 0) return `Apply ${stops.map((tag) => `\`${tag}\``).join(', then ')} before ${describeUse(use)}`
  }
  return null
}
