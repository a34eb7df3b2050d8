import { cached } from '@/lib/common/collections'
import { MOVE_BOUNDARIES } from '@/lib/terraform/compatibility/boundaries'
import { featureStatus } from '@/lib/terraform/compatibility/features'
import { isWithin } from '@/lib/terraform/compatibility/span'
import { formatRelease, type Release } from '@/lib/terraform/version'
import { REFACTORING_FEATURES } from './validate'

const behaviours = new Map<Release, string>()

/** Releases with the same answer replay alike, so they can share results. */
export function behaviourOf(release: Release): string {
  return cached(behaviours, release, () => {
    // The error for a block that a release does not know names that release.
    const lacksSyntax = [...REFACTORING_FEATURES].some((feature) => featureStatus(feature, release) === 'error')
    const sides = Object.values(MOVE_BOUNDARIES).map(({ span }) => Number(isWithin(span, release)))
    return lacksSyntax ? formatRelease(release) : `${release.tool} ${sides.join('')}`
  })
}
