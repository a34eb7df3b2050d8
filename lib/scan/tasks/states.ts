import { chunks } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import type { StateSource } from '@/lib/config/config'
import { mayHoldState } from '@/lib/fleet/link/state-objects'
import type { StateObject } from '@/lib/fleet/model'
import { READER_VERSION } from '@/lib/fleet/reader-version'
import { addFigures } from '@/lib/store/scans'
import { saveListingStatus } from '@/lib/store/sources'
import {
  deleteObjects,
  inheritSummaries,
  keysWithSummary,
  type KnownObject,
  knownObjects,
  type Listed,
  readableStates,
  saveModifiedTimes,
  saveObjects,
  type StoredObject,
} from '@/lib/store/state-objects'
import { addReadTasks, noteDenial } from '@/lib/store/tasks'
import { hasStateName } from '@/lib/terraform/state/read-state'
import { describeNoState, whyNoDownload } from '../empty-sources'
import { bucketStatus, isPassingFault, listStates, readObjects } from '../read-bucket'
import { refuseEmptied, refuseReplaced } from '../retirement'
import { type ScanSession, sourceNamed } from '../session'
import type { TaskRunner } from './task'

/**
 * The size of a batch: the most work that a killed worker loses, and the unit in which workers share a large bucket.
 */
const OBJECTS_PER_TASK = 500
const STATES_TO_RETRY = 3

/** Only a complete listing gets as far as writing, so nothing else can retire a state. */
export const listBucket: TaskRunner = async (session, task, onProgress) => {
  const source = sourceNamed(session.config.states, task.source)
  onProgress({ source: source.name, activity: 'listing', done: 0, total: 0 })
  const listedAt = new Date().toISOString()
  const listed = await listStates(await session.bucket(source))

  const stored = await knownObjects(session.db, source.name)
  const known = new Map(stored.filter(({ bucket }) => bucket === source.bucket).map((object) => [object.key, object]))
  const isUnchanged = ({ key, etag }: Listed): boolean =>
    etag !== '' && known.get(key)?.etag === etag && known.get(key)?.settledBy === READER_VERSION
  const listedKeys = new Set(listed.map(({ key }) => key))
  if (!session.allowRetireAll) checkListing(source, stored, listed)
  const gone = stored.map(({ key }) => key).filter((key) => !listedKeys.has(key) || !known.has(key))
  const added = listed.filter(({ key }) => !known.has(key)).map((object) => notReadYet(source, object))
  const touched = listed.filter(
    (object) => isUnchanged(object) && known.get(object.key)?.modifiedAt !== object.modifiedAt,
  )
  const changed = listed.filter((object) => !isUnchanged(object))
  return {
    async write(tx) {
      await deleteObjects(tx, source.name, gone)
      await saveObjects(tx, added)
      if (added.length > 0) await inheritSummaries(tx, source.name)
      await saveModifiedTimes(tx, source.name, touched)
      await addReadTasks(tx, task, chunks(changed, OBJECTS_PER_TASK))
      await saveListingStatus(tx, bucketStatus(source, listedAt))
      await addFigures(tx, task.scanId, { statesListed: listed.length })
    },
  }
}

/** Throws if the source had states and none is listed, so that the last reading stays. */
function checkListing(source: StateSource, stored: KnownObject[], listed: Listed[]): void {
  const states = stored.filter(
    ({ key, hasSummary, fault }) => hasSummary || mayHoldState({ key, summary: null, fault }),
  )
  const keys = new Set(listed.map(({ key }) => key))
  if (states.length === 0 || states.some(({ bucket, key }) => bucket === source.bucket && keys.has(key))) return
  throw new UserError(
    listed.some(({ key }) => hasStateName(key))
      ? refuseReplaced(source.name, 'states')
      : refuseEmptied(describeNoState(bucketStatus(source, null))),
  )
}

/** If the scan ends before the object is read, it shows as unread and not as absent. */
function notReadYet({ name, bucket }: StateSource, { key, size, modifiedAt }: Listed): StoredObject {
  const fault = { reason: 'failed', detail: 'The scan did not get as far as this object.' } as const
  return { source: name, bucket, key, size, modifiedAt, etag: '', settledBy: null, summary: null, fault }
}

export const readStates: TaskRunner = async (session, task, onProgress) => {
  const source = sourceNamed(session.config.states, task.source)
  const objects = await readObjects(source, await session.bucket(source), task.objects, (done) =>
    onProgress({ source: source.name, activity: 'reading states', done, total: task.objects.length }),
  )
  const found = new Set(objects.map(({ key }) => key))
  const gone = task.objects.map(({ key }) => key).filter((key) => !found.has(key))
  const rows = (await markDamaged(session, source, objects)).map((object) => ({
    ...object,
    settledBy: isPassingFault(object) ? null : READER_VERSION,
  }))
  const denial = await whyDenied(session, source, objects)
  return {
    async write(tx) {
      await saveObjects(tx, rows)
      await deleteObjects(tx, source.name, gone)
      if (denial) await noteDenial(tx, task, denial)
      await addFigures(tx, task.scanId, { statesRead: task.objects.length })
    },
  }
}

/** A damaged state with no `.tfstate` in its name looks like any other file. Only the last reading tells them apart. */
async function markDamaged({ db }: ScanSession, source: StateSource, objects: StateObject[]): Promise<StateObject[]> {
  const others = objects.filter(({ summary, fault }) => !summary && !fault).map(({ key }) => key)
  const wereStates = new Set(others.length > 0 ? await keysWithSummary(db, source.name, others) : [])
  const fault = { reason: 'malformed', detail: 'The object used to be a state, and no longer looks like one.' } as const
  return objects.map((object) => (wereStates.has(object.key) ? { ...object, fault } : object))
}

/**
 * A rescan may ask for nothing but the one state that is always denied. To tell that from a bucket that denies
 * everything, a few states that could be read before are downloaded again.
 */
async function whyDenied(session: ScanSession, source: StateSource, objects: StateObject[]): Promise<string | null> {
  const cause = whyNoDownload(source.name, objects)
  if (!cause) return null
  const tried = objects.map(({ key }) => key)
  const known = await readableStates(session.db, source.name, tried, STATES_TO_RETRY)
  const again = await readObjects(source, await session.bucket(source), known, () => {})
  return again.some(({ summary }) => summary) ? null : cause
}
