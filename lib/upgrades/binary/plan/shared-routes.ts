import type { FleetView } from '@/lib/analysis/fleet-view'
import type { PinGroup } from '@/lib/analysis/pin-groups'
import { isNewer } from '@/lib/analysis/versions'
import { groupBy, required, unique } from '@/lib/common/collections'
import { heldBySharedLine } from '@/lib/planner/groups'
import { compareReleases, formatRelease, type Release, seriesOf } from '@/lib/terraform/version'
import type { StackAssessment } from '../../judge'
import { actualRelease, canRun, type Stop } from './route'

/** Each stack's stops or, as a clause, why it has none. */
export type Routes = ReadonlyMap<StackAssessment, Stop[] | string>

/**
 * Stacks that share a pin take the same releases. So each of them takes every stop that one of them needs, and none is
 * upgraded if one cannot be. The groups that are returned hold only the stacks whose pin is to change.
 */
export function withSharedRoutes({ pinGroups }: FleetView, ownRoutes: Routes): { routes: Routes; groups: PinGroup[] } {
  const routes = new Map(ownRoutes)
  const groups: PinGroup[] = []
  const behind = [...ownRoutes.keys()].filter(({ hasReachedTarget }) => !hasReachedTarget)
  for (const [group, stacks] of groupBy(behind, ({ facts }) => pinGroups.get(facts))) {
    if (!group || stacks.length < 2) continue
    const stops = sharedStops(stacks, ownRoutes)
    const shared = new Map(stacks.map((stack) => [stack, routeThrough(stack, required(ownRoutes.get(stack)), stops)]))
    const [held, cause] = [...shared].find(([, route]) => typeof route === 'string') ?? []
    for (const [stack, route] of shared) {
      const isHeldByOther = held && typeof cause === 'string' && typeof route !== 'string'
      routes.set(stack, isHeldByOther ? heldBySharedLine(group.line, held.facts.name, cause) : route)
    }
    if (!held) groups.push({ line: group.line, members: stacks.map(({ facts }) => facts) })
  }
  return { routes, groups }
}

/** The newest release that any of the stacks stops at in each series, oldest first. */
function sharedStops(stacks: StackAssessment[], routes: Routes): Release[] {
  const stops = stacks.flatMap((stack) => {
    const route = required(routes.get(stack))
    return typeof route === 'string' ? [] : route.slice(0, -1).map(({ release }) => release)
  })
  return [
    ...new Map(
      unique(stops)
        .sort(compareReleases)
        .map((stop) => [seriesOf(stop.version), stop]),
    ).values(),
  ]
}

function routeThrough({ facts }: StackAssessment, own: Stop[] | string, stops: Release[]): Stop[] | string {
  if (typeof own === 'string') return own
  const ahead = stops.flatMap((release): Stop[] => {
    const needed = own.slice(0, -1).find((stop) => seriesOf(stop.release.version) === seriesOf(release.version))
    if (needed) return [{ release, purpose: needed.purpose }]
    const start = actualRelease(facts, required(own.at(-1)).release)
    return start && isNewer(release, start) ? [{ release, purpose: 'unblock' }] : []
  })
  const impossible = ahead.find(({ release }) => !canRun(facts, release))
  if (!impossible) return [...ahead, ...own.slice(-1)]
  return `its pin needs an intermediate upgrade to ${formatRelease(impossible.release)}, which cannot load its state or one that it reads`
}
