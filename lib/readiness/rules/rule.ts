import type { CodeView } from '@/lib/fleet/code-view'
import { inBucket } from '@/lib/fleet/evidence'
import type { Evidence } from '@/lib/fleet/model'
import type { StateTraits } from '@/lib/terraform/compatibility/state-reads'
import type { Release } from '@/lib/terraform/version'
import type { FleetView } from '../fleet-view'
import type { Profile } from '../profile'
import type { Finding } from '../types'

/** One stack going straight to one release, while the rest of the fleet stays as it is. */
export interface Move {
  view: FleetView
  profile: Profile
  /** For a stack that has arrived, the release that it runs. */
  to: Release
  hasArrived: boolean
  /** The code as `to` loads it. */
  code: CodeView | null
  /** The state after the move: as far as is known, and at worst. */
  writes: StateTraits
  mayWrite: StateTraits
}

export type Draft = Pick<Finding, 'severity' | 'message' | 'remedy'> &
  Partial<Pick<Finding, 'related' | 'addresses' | 'evidence' | 'fix'>>

export interface Rule {
  /** Also the name of its file, its test file and its entry in docs/rules.md. */
  id: string
  title: string
  /** Its blockers mean that another stack goes first, and so give the verdict `blocked`. */
  orders?: true
  /** Some of its findings can be gaps. */
  findsGaps?: true
  check(move: Move): Draft[]
}

export const MAX_EVIDENCE = 10

export function stateEvidence({ stack: { location } }: Profile): Evidence[] {
  return location ? [inBucket(location)] : []
}
