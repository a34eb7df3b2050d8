import type { FleetView } from '@/lib/analysis/fleet-view'
import type { Profile } from '@/lib/analysis/stack-facts'
import type { StateTraits } from '@/lib/analysis/state-features'
import { hasReached } from '@/lib/analysis/versions'
import { formatRelease, type Release } from '@/lib/terraform/version'
import type { Rule, Upgrade } from '../rule'

/** One stack going straight to one release. For a stack that has reached the target, `to` is the release that it runs. */
export interface Move extends Upgrade {
  /** The state after the upgrade: as far as is known, and at worst. */
  writes: StateTraits
  mayWrite: StateTraits
}

export type BinaryRule = Rule<Move>

export function binaryUpgradeOf(view: FleetView, profile: Profile, target: Release): Move {
  const { release, stateRelease, isPinUnread } = profile.versions
  const hasArrived = hasReached(release, target)
  const to = hasArrived && release ? release : target
  return {
    view,
    profile,
    current: release && formatRelease(release),
    version: formatRelease(to),
    to,
    hasArrived,
    isApplied: hasReached(stateRelease, to) && !isPinUnread,
    code: profile.codeFor(to.tool),
    writes: profile.writes(to),
    mayWrite: profile.mayWrite(to),
  }
}
