import { newestKnown } from '@/lib/terraform/compatibility/releases'
import { compareReleases, isAtLeast, type Release, releaseFrom } from '@/lib/terraform/version'
import type { FleetView } from './fleet-view'

/** The target of tfleet.yaml; else the newest 1.x release in a fleet that runs several; else the newest known. */
export function defaultTarget({ policy, profiles }: FleetView): Release {
  if (policy.target) return releaseFrom(policy.target)
  const inUse = [...new Set(profiles.flatMap(({ versions }) => versions.release ?? []))].sort(compareReleases)
  const tool = inUse.length > 0 && inUse.every((release) => release.tool === 'opentofu') ? 'opentofu' : 'terraform'
  const newest = inUse.findLast((release) => release.tool === tool)
  return newest && inUse.length > 1 && isAtLeast(newest.version, '1.7.0') ? newest : newestKnown(tool)
}
