import { groupBy } from '@/lib/common/collections'
import { type VersionScale, versionScale } from '@/lib/graph/colours'
import { releasesOf } from '@/lib/graph/graph'
import { seriesOf } from '@/lib/terraform/version'
import type { Assessment } from '@/lib/upgrades'
import { memoize } from './memo'

export interface VersionBar {
  /** As the stack filter takes it: a release, a series or `unknown`. */
  label: string
  /** The release whose colour it has. */
  newest: string | null
  count: number
}

const MOST_RELEASES = 14

const stacksByRelease = memoize(({ stacks }: Assessment) => groupBy(stacks, ({ current }) => current))

/** Oldest first, and the unknown last. A fleet with too many releases to list is counted by series. */
export function versionBars(assessment: Assessment): VersionBar[] {
  const releases = [...stacksByRelease(assessment).keys()]
    .filter((release) => release !== null)
    .sort(assessment.target.compareVersions)
  const countOf = (release: string | null): number => stacksByRelease(assessment).get(release)?.length ?? 0
  const groups = groupBy(releases, (release) => (releases.length > MOST_RELEASES ? seriesOf(release) : release))
  const bars = [...groups].map(([label, members]) => ({
    label,
    newest: members.at(-1) ?? null,
    count: members.reduce((sum, release) => sum + countOf(release), 0),
  }))
  return countOf(null) > 0 ? [...bars, { label: 'unknown', newest: null, count: countOf(null) }] : bars
}

export const scaleOf = memoize((assessment: Assessment): VersionScale => versionScale(releasesOf(assessment)))
