import type { Policy } from '@/lib/config/policy'
import { holds, STOPS } from '@/lib/terraform/compatibility/boundaries'
import { latestPatches } from '@/lib/terraform/compatibility/releases'
import {
  compareReleases,
  compareVersions,
  isAtLeast,
  type Release,
  releaseFrom,
  seriesOf,
} from '@/lib/terraform/version'
import type { Profile } from '../profile'
import type { Purpose } from './types'

export interface Stop {
  release: Release
  purpose: Purpose
}

const PATCHES = [...latestPatches('terraform'), ...latestPatches('opentofu')]

/** The releases that a plan may pass through, oldest first. */
export function availableReleases({ plan }: Policy): Release[] {
  return plan.releases?.map(releaseFrom).sort(compareReleases) ?? PATCHES
}

function needsProviderRewrite({ stack, versions }: Profile, destination: Release): boolean {
  if (!holds('refusesLegacyProviders', destination)) return false
  const summary = stack.state?.summary
  // A state that was not seen, and was written before 0.13, almost surely has providers.
  return summary
    ? summary.legacyProviders.length > 0
    : stack.missingState !== 'absent' && !isAtLeast(versions.assumed?.version ?? '0.13.0', '0.13.0')
}

/** The stops that the stack needs for its own sake, ending with the destination; or why there is no such way. */
export function routeOf(profile: Profile, destination: Release, policy: Policy): Stop[] | string {
  const { assumed } = profile.versions
  if (!assumed) return 'its version is not known: it has no pin, and no state that names one'
  const isAhead = (series: string): boolean =>
    compareVersions(series, seriesOf(assumed.version)) > 0 && compareVersions(series, seriesOf(destination.version)) < 0
  const wanted = new Map<string, Purpose>()
  if (policy.plan.advised_stops) for (const series of STOPS.advised.filter(isAhead)) wanted.set(series, 'advised-stop')
  if (isAhead(STOPS.convertSyntax)) wanted.set(STOPS.convertSyntax, 'required-stop')
  if (needsProviderRewrite(profile, destination)) wanted.set(STOPS.rewriteProviders, 'required-stop')

  const stops: Stop[] = []
  for (const [series, purpose] of [...wanted].sort(([a], [b]) => compareVersions(a, b))) {
    const release = availableReleases(policy).findLast(
      ({ tool, version }) => tool === 'terraform' && seriesOf(version) === series,
    )
    if (release) stops.push({ release, purpose })
    else if (purpose === 'required-stop')
      return `it must stop at ${series}, and \`plan.releases\` in tfleet.yaml has no ${series} release`
  }
  return [...stops, { release: destination, purpose: 'target' }]
}
