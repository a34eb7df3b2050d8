import type { InstanceKey } from '../address'
import type { StateDescription, Trigger } from '../compatibility/state-reads'
import type { Tool } from '../version'
import type { ReadTarget } from './location'

/** All that tfleet keeps of a state. It is built from named fields, so no value can come along. */
export interface StateSummary {
  format: 3 | 4
  /** An apply with no changes leaves an S3 object untouched, so this can lag behind the version in use. */
  writtenBy: string | null
  /** Null when nothing in the state tells Terraform from OpenTofu. */
  tool: Tool | null
  serial: number
  /** A digest, which is enough to recognise a copy. */
  lineage: string | null
  providers: string[]
  /** Names of providers whose address is still in the form from before 0.13. */
  legacyProviders: string[]
  usesProviderForEach: boolean
  checkKinds: string[]
  triggers: Trigger[]
  resources: StateResource[]
  reads: StateRead[]
  /** The names of the root module's outputs. One whose value is null is not stored. Absent where they are not known. */
  outputs?: string[]
}

export interface StateResource {
  /** The module instance's address; '' for the root. */
  module: string
  /** `type.name` or `data.type.name`. */
  name: string
  keys: InstanceKey[]
  tainted?: InstanceKey[]
}

export interface StateRead {
  /** The data block's address, with no instance keys. */
  block: string
  target: ReadTarget
}

export type UnreadableReason =
  'empty' | 'cut-off' | 'malformed' | 'unknown-format' | 'encrypted' | 'too-large' | 'archived' | 'forbidden' | 'failed'

export type StateReading =
  | { kind: 'state'; summary: StateSummary }
  | { kind: 'not-state' }
  | { kind: 'unreadable'; reason: UnreadableReason; detail: string }

export function describeState({ format, writtenBy, triggers }: StateSummary): StateDescription {
  return { format, writtenBy, triggers }
}

export function managedInstanceCount(summary: StateSummary): number {
  return summary.resources.reduce((sum, { name, keys }) => sum + (name.startsWith('data.') ? 0 : keys.length), 0)
}
