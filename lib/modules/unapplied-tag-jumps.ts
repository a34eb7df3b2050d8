import { describeUse } from '@/lib/analysis/admission'
import type { FleetView } from '@/lib/analysis/fleet-view'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { plural } from '@/lib/common/text'
import type { Release } from '@/lib/terraform/version'
import { describeStops, lossCount, shortestSafePath } from './intermediate-tags'

const MAX_CALLS = 3

/**
 * For tag upgrades that are merged but not applied: the earlier tags to apply first, as text without its last full
 * stop.
 */
export function describeIntermediateTags(view: FleetView, facts: StackFacts, using: Release): string | null {
  const code = facts.codeFor(using.tool)
  if (!code) return null
  const ways = code.uses.flatMap((use) => {
    const { tag } = use.link
    const losses = view.replays.of(facts, using, { use, option: null })
    if (tag === null || !losses || lossCount(losses) === 0) return []
    // State does not record the tag that was last applied, so every earlier one is a candidate.
    const { stops, lost, unknown } = shortestSafePath(
      { view, facts, code, use },
      { first: 0, to: { tag, using }, earlier: null, resources: facts.stack.state?.summary?.resources },
    )
    const rest = lost > 0 ? `, which can still destroy ${plural(lost, 'object')}` : ''
    const doubt =
      unknown > 0 ? `; at an intermediate tag, it is not known what becomes of ${plural(unknown, 'object')}` : ''
    return stops.length > 0 ? [`Apply ${describeStops(stops, using)} before ${describeUse(use)}${rest}${doubt}`] : []
  })
  const more =
    ways.length > MAX_CALLS
      ? [`${plural(ways.length - MAX_CALLS, 'more call needs', 'more calls need')} an intermediate tag`]
      : []
  return [...ways.slice(0, MAX_CALLS), ...more].join('. ') || null
}
