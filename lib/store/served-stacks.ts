import { textArray } from './bulk'
import type { Database } from './client'

/** Where a stack of the served view came from. */
export interface StackOrigin {
  id: string
  repo: string | null
  path: string | null
  variant: string | null
  /** The name of the source that held its state. */
  bucketSource: string | null
  isLocated: boolean
}

export async function servedStackIds(db: Database): Promise<string[]> {
  const rows = await db.$queryRaw<{ id: string }[]>`SELECT id FROM stacks WHERE retired_at IS NULL`
  return rows.map(({ id }) => id)
}

export function stackOrigins(db: Database, ids: string[]): Promise<StackOrigin[]> {
  return db.$queryRaw`
    SELECT id, code ->> 'repo' AS repo, code ->> 'path' AS path, code ->> 'variant' AS variant,
      state ->> 'source' AS "bucketSource", location IS NOT NULL AS "isLocated"
    FROM stacks, json_to_record(content) AS stack(code json, state json, location json)
    WHERE id = ANY(${textArray(ids)})`
}

/** Whether the served view has a stack from the source besides these. */
export async function hasOtherStack(db: Database, source: string, ids: string[]): Promise<boolean> {
  const rows = await db.$queryRaw<unknown[]>`
    SELECT 1 FROM stacks
    WHERE retired_at IS NULL AND id NOT IN (SELECT unnest(${textArray(ids)}))
      AND ${source} IN (content #>> '{code,repo}', content #>> '{state,source}')
    LIMIT 1`
  return rows.length > 0
}
