import type { OutlineTree } from '@/lib/terraform/module/outline-tree'
import type { Expansions } from '@/lib/terraform/module/survey'
import type { StateResource } from '@/lib/terraform/state/summary'
import type { Release } from '@/lib/terraform/version'

export interface ReplayInput {
  resources: readonly StateResource[]
  code: OutlineTree
  expansions: Expansions
  using: Release
}

export type Outcome = 'kept' | 'moved' | 'destroyed' | 'forgotten' | 'replaced' | 'unknown'

export interface InstanceResult {
  address: string
  finalAddress: string
  outcome: Outcome
  /** Why it is destroyed, or what is not known. */
  reason?: string
  /** It is destroyed, and a `removed` block says so. */
  isIntended?: true
}

export interface MoveError {
  /** Terraform's own headline. */
  summary: string
  detail: string
}

export type Replay = { ok: true; instances: InstanceResult[]; atRisk: string[] } | { ok: false; errors: MoveError[] }
