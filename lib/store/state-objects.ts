import type { StateObject } from '@/lib/fleet/model'
import type { StateLocation } from '@/lib/terraform/state/location'
import { readInPages, textArray, writeInBatches } from './bulk'
import type { Database, Transaction } from './client'

/** An entry of a bucket's listing. */
export type Listed = Pick<StateObject, 'key' | 'etag' | 'size' | 'modifiedAt'> & { storageClass?: string }

/** `settledBy` is the version of the reader that settled what it holds, or null if it must be read again. */
export type StoredObject = StateObject & { settledBy: number | null }

export type KnownObject = Pick<StoredObject, 'bucket' | 'key' | 'etag' | 'modifiedAt' | 'settledBy'>

export function knownObjects(db: Database, source: string): Promise<KnownObject[]> {
  return db.$queryRaw`
    SELECT bucket, key, etag, modified_at AS "modifiedAt", settled_by AS "settledBy"
    FROM state_objects WHERE source = ${source}`
}

/** An object that cannot be read now keeps the summary that it last had, so that its reads stay in the graph. */
export function saveObjects(tx: Transaction, objects: StoredObject[]): Promise<void> {
  return writeInBatches(
    objects,
    (batch) => tx.$executeRaw`
      INSERT INTO state_objects AS old (source, key, bucket, etag, size, modified_at, settled_by, summary, fault)
      SELECT * FROM json_to_recordset(${batch}) AS given(
        source text, key text, bucket text, etag text, size float8, "modifiedAt" text, "settledBy" int,
        summary json, fault json)
      ON CONFLICT (source, key) DO UPDATE SET
        bucket = excluded.bucket, etag = excluded.etag, size = excluded.size, modified_at = excluded.modified_at,
        settled_by = excluded.settled_by, fault = excluded.fault,
        summary = CASE WHEN excluded.fault IS NULL THEN excluded.summary ELSE old.summary END`,
  )
}

/** For objects that were written again with the same content. */
export function saveModifiedTimes(tx: Transaction, source: string, objects: Listed[]): Promise<void> {
  return writeInBatches(
    objects,
    (batch) => tx.$executeRaw`
      UPDATE state_objects SET modified_at = given."modifiedAt"
      FROM json_to_recordset(${batch}) AS given(key text, "modifiedAt" text)
      WHERE source = ${source} AND state_objects.key = given.key`,
  )
}

export async function deleteObjects(tx: Transaction, source: string, keys: string[]): Promise<void> {
  if (keys.length > 0)
    await tx.$executeRaw`DELETE FROM state_objects WHERE source = ${source} AND key = ANY(${textArray(keys)})`
}

export function objectLocations(db: Database, sources: string[]): Promise<StateLocation[]> {
  return db.$queryRaw`SELECT bucket, key FROM state_objects WHERE source = ANY(${textArray(sources)})`
}

export function loadObjects(db: Database, source: string): Promise<StateObject[]> {
  return readInPages<StateObject>(
    (take, last) => db.$queryRaw`
      SELECT source, bucket, key, size, etag, modified_at AS "modifiedAt", summary, fault
      FROM state_objects WHERE source = ${source} AND key > ${last?.key ?? ''} ORDER BY key LIMIT ${take}`,
  )
}
