import { groupBy } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import { versionScale } from '@/lib/graph/colours'
import { releasesOf } from '@/lib/graph/graph'
import { seriesOf } from '@/lib/terraform/version'
import { aside } from '../document/build'
import type { Bar, Block } from '../document/model'
import type { Scope } from '../scope'

const MAX_VERSION_BARS = 14

/** Oldest first. A fleet with too many releases to list is counted by series. */
export function versionChart({ stacks, assessment }: Scope): Block[] {
  const colourOf = versionScale(releasesOf(assessment))
  const known = stacks.flatMap(({ current }) => current ?? []).sort(assessment.target.compareVersions)
  const bySeries = new Set(known).size > MAX_VERSION_BARS
  const bars: Bar[] = [...groupBy(known, (release) => (bySeries ? `${seriesOf(release)}.x` : release))].map(
    ([label, members]) => ({ label, count: members.length, colour: colourOf(members.at(-1) ?? null) }),
  )
  if (known.length < stacks.length)
    bars.push({ label: 'unknown', count: stacks.length - known.length, colour: colourOf(null) })
  const unpinned = assessment.target.binary ? stacks.filter(({ facts }) => facts.versions.basis === 'state').length : 0
  const caveat = `For ${plural(unpinned, 'stack')} with no pin, this is what last wrote the state, and so only a lower bound.`
  return bars.length > 0
    ? [{ kind: 'bars', columns: ['Version', 'Stacks'], bars }, ...(unpinned > 0 ? [aside(caveat)] : [])]
    : []
}
