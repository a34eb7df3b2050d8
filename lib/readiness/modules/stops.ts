import { cached } from '@/lib/common/collections'
import type { ModuleUse } from '@/lib/fleet/code-view'
import type { OutlineTree } from '@/lib/terraform/module/outline-tree'
import type { Release } from '@/lib/terraform/version'
import type { FleetView } from '../fleet-view'
import type { Profile } from '../profile'
import type { TagOption } from './module-index'
import { type Losses, resourcesAfter } from './replays'

const MAX_CANDIDATES = 12

const signatures = new WeakMap<OutlineTree, string>()

/** Equal for revisions with the same `moved` blocks; '' with none. */
function movesIn(tree: OutlineTree): string {
  return cached(signatures, tree, () => {
    const own = tree.outline.moved.map(({ from, to }) => JSON.stringify([from, to]))
    const nested = [...tree.children].flatMap(([name, child]) =>
      child && movesIn(child) ? [`${name}(${movesIn(child)})`] : [],
    )
    return [...own, ...nested].join()
  })
}

export function lossCount({ destroyed, atRisk, errors }: Losses): number {
  return errors.length > 0 ? Infinity : destroyed.length + atRisk.length
}

/**
 * The fewest of the tags in between to apply, in order, so that the jump loses as little as it can. That settles
 * both a `moved` block that a later tag deleted, and the ordering bug, which needs two moves in one plan.
 */
export function stopsOnTheWay(
  view: FleetView,
  profile: Profile,
  use: ModuleUse,
  between: TagOption[],
  to: TagOption,
  using: Release,
): string[] {
  function lossesVia(stops: TagOption[]): number {
    let resources = profile.stack.state?.summary?.resources
    let total = 0
    for (const option of [...stops, to]) {
      const losses = view.replays.of(profile, using, { use, option }, resources)
      if (!losses) return Infinity
      total += lossCount(losses)
      if (option !== to) resources = resourcesAfter(losses)
    }
    return total
  }

  const lastOfItsMoves = between.filter(
    ({ tree }, index) => movesIn(tree) !== '' && movesIn(tree) !== movesIn((between[index + 1] ?? to).tree),
  )
  const candidates = lastOfItsMoves.slice(-MAX_CANDIDATES)
  if (candidates.length === 0) return []
  const ways = [[], ...candidates.map((stop) => [stop]).reverse(), candidates].map((stops) => ({
    stops,
    losses: lossesVia(stops),
  }))
  let { stops, losses: fewest } = ways.reduce((best, way) => (way.losses < best.losses ? way : best))
  for (const stop of stops.length > 1 ? stops : []) {
    const without = stops.filter((other) => other !== stop)
    const losses = lossesVia(without)
    if (losses <= fewest) [stops, fewest] = [without, losses]
  }
  return stops.map(({ name }) => name)
}
