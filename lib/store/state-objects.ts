import type { StateObject } from '@/lib/fleet/model'
import type { StateLocation } from '@/lib/terraform/state/location'
import { readInPages, textArray, writeInBatches } from './bulk'
import type { Database, Transaction } from './client'

/** An entry of a bucket's listing. */
export type Listed = Pick<StateObject, 'key' | 'etag' | 'size' | 'modifiedAt'> & { storageClass?: string }

/** `settledBy` is the version of the reader that settled what it holds, or null if it must be read again. */
export type StoredObject = StateObject & { settledBy: number | null }

export type KnownObject = Omit<StoredObject, 'source' | 'size' | 'summary'> & { hasSummary: boolean }

export function knownObjects(db: Database, source: string): Promise<KnownObject[]> {
  return db.$queryRaw`
    SELECT bucket, key, etag, modified_at AS "modifiedAt", settled_by AS "settledBy", fault,
      summary IS NOT NULL AS "hasSummary"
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

/** A source that was renamed, or given another prefix, starts from what is known of its objects under the old name. */
export async function inheritSummaries(tx: Transaction, source: string): Promise<void> {
  await tx.$executeRaw`
    UPDATE state_objects AS own SET summary = other.summary
    FROM state_objects AS other
    WHERE own.source = ${source} AND own.summary IS NULL AND own.fault IS NOT NULL
      AND other.source <> ${source} AND other.summary IS NOT NULL AND other.bucket = own.bucket AND other.key = own.key`
}

/** Those of the keys that have been read as a state. */
export async function keysWithSummary(db: Database, source: string, keys: string[]): Promise<string[]> {
  const rows = await db.$queryRaw<{ key: string }[]>`
    SELECT key FROM state_objects WHERE source = ${source} AND key = ANY(${textArray(keys)}) AND summary IS NOT NULL`
  return rows.map(({ key }) => key)
}

/** The smallest states that could be read when they were last tried, other than these. */
export function readableStates(db: Database, source: string, except: string[], count: number): Promise<Listed[]> {
  return db.$queryRaw`
    SELECT key, etag, size, modified_at AS "modifiedAt" FROM state_objects
    WHERE source = ${source} AND summary IS NOT NULL AND fault IS NULL AND key NOT IN (SELECT unnest(${textArray(except)}))
    ORDER BY size, key LIMIT ${count}`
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
