import { type FeatureId, isWorthRecording } from '../../compatibility/features'
import { isName } from '../../compatibility/names'
import type { Position } from '../files'

export interface FeatureUse extends Position {
  feature: FeatureId
}

/** Notes that a line of one file uses a feature. */
export type RecordUse = (feature: FeatureId, line: number) => void

const USES_KEPT_PER_FILE = 10

/** The uses that `inspect` reports, but for those that every release accepts. */
export function recordUses(positionOf: (line: number) => Position, inspect: (use: RecordUse) => void): FeatureUse[] {
  const uses: FeatureUse[] = []
  const counts = new Map<FeatureId, number>()
  inspect((feature, line) => {
    const count = counts.get(feature) ?? 0
    if (count >= USES_KEPT_PER_FILE || (isName(feature) && !isWorthRecording(feature))) return
    counts.set(feature, count + 1)
    uses.push({ feature, ...positionOf(line) })
  })
  return uses
}
