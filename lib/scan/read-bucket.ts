import pMap from 'p-map'
import type { StateSource } from '@/lib/config/config'
import { isLockFile } from '@/lib/fleet/link/state-objects'
import type { SourceStatus, StateObject } from '@/lib/fleet/model'
import type { Bucket, ListedObject } from '@/lib/sources/bucket'
import type { UnreadableReason } from '@/lib/terraform/state/summary'

/** These depend on permissions, storage class or transient errors, which can change while the ETag stays the same. */
const PASSING_FAULTS: readonly UnreadableReason[] = ['failed', 'forbidden', 'archived']

export function isPassingFault({ fault }: Pick<StateObject, 'fault'>): boolean {
  return fault !== null && PASSING_FAULTS.includes(fault.reason)
}

export async function listStates(bucket: Bucket): Promise<ListedObject[]> {
  return (await bucket.list()).filter(({ key }) => !isLockFile(key))
}

/** An object that was deleted since the listing is left out. */
export async function readObjects(
  source: StateSource,
  bucket: Bucket,
  listed: readonly ListedObject[],
  onRead: (count: number) => void,
): Promise<StateObject[]> {
  let count = 0
  const read = async (object: ListedObject): Promise<StateObject[]> => {
    const result = await bucket.read(object)
    onRead(++count)
    if (result === 'gone') return []
    const { reading, etag, modifiedAt } = result
    const summary = reading.kind === 'state' ? reading.summary : null
    const fault = reading.kind === 'unreadable' ? { reason: reading.reason, detail: reading.detail } : null
    return [
      {
        source: source.name,
        bucket: source.bucket,
        key: object.key,
        size: object.size,
        etag,
        modifiedAt,
        summary,
        fault,
      },
    ]
  }
  return (await pMap(listed, read, { concurrency: source.concurrency * 2 })).flat()
}

export function bucketStatus(
  { name, bucket, prefix, include, exclude }: StateSource,
  readAt: string | null,
  error: string | null = null,
): SourceStatus {
  return {
    name,
    kind: 'bucket',
    readAt,
    error,
    commit: null,
    browseUrl: null,
    coverage: { bucket, prefix, include, exclude },
  }
}
