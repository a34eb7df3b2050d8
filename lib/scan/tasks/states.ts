import { chunks } from '@/lib/common/collections'
import type { StateSource } from '@/lib/config/config'
import { READER_VERSION } from '@/lib/fleet/reader-version'
import { addFigures } from '@/lib/store/scans'
import { saveListingStatus } from '@/lib/store/sources'
import {
  deleteObjects,
  knownObjects,
  type Listed,
  saveModifiedTimes,
  saveObjects,
  type StoredObject,
} from '@/lib/store/state-objects'
import { addReadTasks } from '@/lib/store/tasks'
import { bucketStatus, isPassingFault, listStates, readObjects } from '../read-bucket'
import { sourceNamed } from '../session'
import type { TaskRunner } from './task'

/** What a killed worker loses, and the unit in which workers share a large bucket. */
const OBJECTS_PER_TASK = 500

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
  const gone = stored.map(({ key }) => key).filter((key) => !listedKeys.has(key) || !known.has(key))
  const arrived = listed.filter(({ key }) => !known.has(key)).map((object) => notReadYet(source, object))
  const touched = listed.filter(
    (object) => isUnchanged(object) && known.get(object.key)?.modifiedAt !== object.modifiedAt,
  )
  const changed = listed.filter((object) => !isUnchanged(object))
  return {
    async write(tx) {
      await deleteObjects(tx, source.name, gone)
      await saveObjects(tx, arrived)
      await saveModifiedTimes(tx, source.name, touched)
      await addReadTasks(tx, task, chunks(changed, OBJECTS_PER_TASK))
      await saveListingStatus(tx, bucketStatus(source, listedAt))
      await addFigures(tx, task.scanId, { statesListed: listed.length })
    },
  }
}

/** If its turn never comes, the object shows as unread, and not as absent. */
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
  const rows = objects.map((object) => ({ ...object, settledBy: isPassingFault(object) ? null : READER_VERSION }))
  return {
    async write(tx) {
      await saveObjects(tx, rows)
      await deleteObjects(tx, source.name, gone)
      await addFigures(tx, task.scanId, { statesRead: task.objects.length })
    },
  }
}
