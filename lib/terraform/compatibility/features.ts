import type { Release } from '../version'
import { adviceOn } from './advice'
import type { Feature } from './feature'
import { FORMS } from './forms'
import { MEANINGS } from './meanings'
import { ACCEPTED_NAMES, describeName, isName, type Name } from './names'
import { isWithin, since } from './span'
import { nameOfStoredFeature } from './stored-features'

export type FeatureId = Name | keyof typeof FORMS | keyof typeof MEANINGS

/** In rising order. `unknown` is a name that no release in the tables has. */
export const FEATURE_STATUSES = ['accepted', 'warning', 'unknown', 'doubt', 'error'] as const

export type FeatureStatus = (typeof FEATURE_STATUSES)[number]

const EVERY_RELEASE = since('0.0.0')

const FEATURES: ReadonlyMap<string, Feature> = new Map<string, Feature>([
  ...Object.entries({ ...FORMS, ...MEANINGS }),
  ...[...ACCEPTED_NAMES].map(
    ([name, accepted]) => [name, { what: describeName(name), accepted, ...adviceOn(name) }] as const,
  ),
])

/** Use it to compare a stored id with a name. */
export function currentId(id: FeatureId): FeatureId {
  return isName(id) || FEATURES.has(id) ? id : nameOfStoredFeature(id)
}

export function featureOf(stored: FeatureId): Feature {
  const id = currentId(stored)
  return FEATURES.get(id) ?? { what: isName(id) ? describeName(id) : id, accepted: EVERY_RELEASE }
}

export function featureStatus(id: FeatureId, binary: Release): FeatureStatus {
  const feature = FEATURES.get(currentId(id))
  if (!feature) return 'unknown'
  const { accepted, doubted, warned } = feature
  if (!isWithin(accepted, binary)) return 'error'
  if (doubted && isWithin(doubted, binary)) return 'doubt'
  return warned && isWithin(warned, binary) ? 'warning' : 'accepted'
}

/** Whether a use of the name can matter to any release, beyond the use of the block that holds it. */
export function isWorthRecording(name: Name, parent: Name = 'syntax:resource'): boolean {
  const feature = FEATURES.get(name)
  return !feature || !!feature.warned || feature.accepted !== FEATURES.get(parent)?.accepted
}
