import type { FleetView } from '@/lib/analysis/fleet-view'
import { newestKnown } from '@/lib/terraform/compatibility/releases'
import { compareReleases, isAtLeast, type Release } from '@/lib/terraform/version'
import { binaryTarget } from './binary/target'
import { parseTarget } from './kinds'
import type { Target } from './target'

export function defaultTarget(view: FleetView): Target {
  return view.policy.target ? parseTarget(view.policy.target) : binaryTarget(defaultRelease(view))
}

/** The newest 1.x release in a fleet that runs several; else the newest known. */
export function defaultRelease({ stackFacts }: FleetView): Release {
  const inUse = [...new Set(stackFacts.flatMap(({ versions }) => versions.release ?? []))].sort(compareReleases)
  const tool = inUse.length > 0 && inUse.every((release) => release.tool === 'opentofu') ? 'opentofu' : 'terraform'
  const newest = inUse.findLast((release) => release.tool === tool)
  return newest && inUse.length > 1 && isAtLeast(newest.version, '1.7.0') ? newest : newestKnown(tool)
}
