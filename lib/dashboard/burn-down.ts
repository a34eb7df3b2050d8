import { hasReached } from '@/lib/analysis'
import type { VersionChanges } from '@/lib/store/history'
import { type Release, releaseFrom } from '@/lib/terraform/version'

export interface BurnPoint {
  at: string
  /** The stacks that did not run the target after this scan. */
  behind: number
}

const MOST_POINTS = 200

/** One point for each scan that changed the count, oldest first, and one for the latest scan. */
export function burnDown(history: readonly VersionChanges[], target: Release, latest: BurnPoint): BurnPoint[] {
  const isBehind = (version: string | null): boolean => !hasReached(version ? releaseFrom(version) : null, target)
  const points: BurnPoint[] = []
  let behind = latest.behind
  for (const { at, changes } of history.filter((scan) => scan.at <= latest.at).reverse()) {
    const growth = changes.reduce((sum, { kind, from, to, count }) => {
      const was = kind !== 'first_seen' && kind !== 'returned' && isBehind(from)
      const is = kind !== 'retired' && isBehind(to)
      return sum + count * (Number(is) - Number(was))
    }, 0)
    if (growth !== 0 || at === history[0]?.at) points.push({ at, behind: Math.max(0, behind) })
    behind -= growth
  }
  const stride = Math.ceil(points.length / MOST_POINTS)
  return [...points.reverse().filter((_, index) => index % stride === 0), latest]
}
