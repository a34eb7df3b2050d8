import pLimit, { type LimitFunction } from 'p-limit'
import { formatNumber } from '@/lib/common/text'
import {
  hasStateName,
  HEAD_BYTES,
  MAX_STATE_BYTES,
  mayBeState,
  readState,
  unreadable,
  unrecognised,
} from '@/lib/terraform/state/read-state'
import type { StateReading } from '@/lib/terraform/state/summary'
import { ByteBudget } from './byte-budget'
import type { Download, ListedObject, ObjectReading, ObjectStore } from './store'

const MIB = 1024 * 1024
/** Up to here, a second request would cost more than the bytes that it could save. */
export const SMALL_OBJECT_BYTES = 256 * 1024
const MAX_RESTARTS = 3

/** One for all buckets, since they share the process's memory. */
const bytesInFlight = new ByteBudget(128 * MIB)

/** Decides how much of each object to download, and turns it into a reading. */
export class ObjectReader {
  private readonly limit: LimitFunction

  constructor(
    private readonly store: ObjectStore,
    concurrency: number,
  ) {
    this.limit = pLimit(concurrency)
  }

  read(listed: ListedObject): Promise<ObjectReading> {
    return this.limit(async () => {
      try {
        return await this.readLatest(listed)
      } catch (error) {
        // The message is left out, because it could quote the state.
        const name = error instanceof Error ? error.name : 'error'
        return readingOf(listed, unreadable('failed', `Reading the object ended in an unexpected ${name}.`))
      }
    })
  }

  private async readLatest(listed: ListedObject): Promise<ObjectReading> {
    let object = listed
    for (let restarts = 0; restarts <= MAX_RESTARTS; restarts++) {
      const outcome = (await this.sniff(object)) ?? (await this.readWhole(object))
      if (outcome === 'gone' || 'reading' in outcome) return outcome
      object = outcome
    }
    return readingOf(listed, unreadable('failed', 'The object kept growing while it was being read.'))
  }

  /** Null if the object is worth downloading. */
  private async sniff(object: ListedObject): Promise<ObjectReading | null> {
    if (object.size <= SMALL_OBJECT_BYTES || hasStateName(object.key)) return null
    const head = await this.store.get(object, { kind: 'head', bytes: HEAD_BYTES })
    if (head.kind !== 'content') return withoutContent(object, head)
    return head.bytes && !mayBeState(object.key, head.bytes) ? readingOf(head.object, unrecognised(object.key)) : null
  }

  /** Gives the object as it is now, if it has outgrown the memory that was set aside for it. */
  private async readWhole(object: ListedObject): Promise<ObjectReading | ListedObject> {
    if (object.size > MAX_STATE_BYTES) {
      const size = formatNumber(Math.ceil(object.size / MIB))
      const detail = `The object has ${size} MiB, past the limit of ${MAX_STATE_BYTES / MIB} MiB for a state.`
      return readingOf(object, unreadable('too-large', detail))
    }
    const bytes = Math.max(object.size, SMALL_OBJECT_BYTES)
    return bytesInFlight.holding(bytes, async () => {
      const download = await this.store.get(object, { kind: 'whole', bytes })
      if (download.kind !== 'content') return withoutContent(object, download)
      return download.bytes ? readingOf(download.object, readState(object.key, download.bytes)) : download.object
    })
  }
}

function readingOf({ etag, modifiedAt }: ListedObject, reading: StateReading): ObjectReading {
  return { reading, etag, modifiedAt }
}

function withoutContent(object: ListedObject, download: Exclude<Download, { kind: 'content' }>): ObjectReading {
  return download.kind === 'gone' ? 'gone' : readingOf(object, unreadable(download.reason, download.detail))
}
