import type { StateReading, UnreadableReason } from '@/lib/terraform/state/summary'

export interface ListedObject {
  key: string
  etag: string
  size: number
  /** In ISO 8601. */
  modifiedAt: string
  storageClass?: string
}

export type Download =
  /** `object` is as it is now. `bytes` is null if it has grown past what was allowed for. */
  | { kind: 'content'; object: ListedObject; bytes: Uint8Array | null }
  | { kind: 'refused'; reason: UnreadableReason; detail: string }
  | { kind: 'gone' }

/** The whole object if it has no more than `bytes`, or only its first `bytes`. */
export interface Portion {
  kind: 'whole' | 'head'
  bytes: number
}

/** An S3 bucket or a local copy of one. */
export interface ObjectStore {
  list(): Promise<ListedObject[]>
  get(object: ListedObject, portion: Portion): Promise<Download>
  close(): void
}

/** The ETag and time are those of what was really read, which may be newer than the listing. */
export type ObjectReading = { reading: StateReading; etag: string; modifiedAt: string } | 'gone'
