import { groupBy } from '@/lib/common/collections'
import { sortReleases, type VersionScale, versionScale } from '@/lib/graph/colours'
import type { FleetView } from '@/lib/readiness/fleet-view'
import type { Reader } from '@/lib/readiness/profile'
import { formatRelease } from '@/lib/terraform/version'
import { memoize } from './memo'

export interface VersionCount {
  /** Null for the stacks whose version is not known. */
  version: string | null
  count: number
}

export function versionOf({ versions: { release } }: Reader): string | null {
  return release && formatRelease(release)
}

/** Oldest first, and the unknown last. */
export const versionSpread = memoize(({ profiles }: FleetView): VersionCount[] => {
  const groups = groupBy(profiles, versionOf)
  const known = sortReleases([...groups.keys()].filter((version) => version !== null))
  return [...known, ...(groups.has(null) ? [null] : [])].map((version) => ({
    version,
    count: groups.get(version)?.length ?? 0,
  }))
})

export function versionsInUse(view: FleetView): string[] {
  return versionSpread(view).flatMap(({ version }) => version ?? [])
}

export const scaleOf = memoize((view: FleetView): VersionScale => versionScale(versionsInUse(view)))
