import type pg from 'pg'
import { UserError } from '@/lib/common/errors'
import { listOf } from '@/lib/common/text'
import { QUEUE } from './queue-name'

/** Every database of tfleet's has this in its history. */
const FIRST_MIGRATION = '0001_first_schema'

/** Not those of Postgres itself or of an extension, such as PostGIS, which a host may install in every database. */
const TABLES = `
  SELECT nspname AS schema, relname AS name, class.oid IS NOT DISTINCT FROM to_regclass('_prisma_migrations') AS "isHistory",
    has_schema_privilege(namespace.oid, 'USAGE') AND has_table_privilege(class.oid, 'SELECT') AS "isReadable"
  FROM pg_class class JOIN pg_namespace namespace ON namespace.oid = relnamespace
  WHERE relkind IN ('r', 'p', 'f') AND NOT relispartition AND nspname !~ '^pg_' AND nspname <> 'information_schema'
    AND NOT EXISTS (
      SELECT FROM pg_depend WHERE deptype = 'e'
        AND (classid, objid) IN (('pg_class'::regclass, class.oid), ('pg_namespace'::regclass, namespace.oid)))
  ORDER BY 1, 2`

interface Table {
  schema: string
  name: string
  isHistory: boolean
  isReadable: boolean
}

/**
 * DATABASE_URL is often left in a shell by another project. A database that tfleet already uses is accepted, whatever
 * else has been put there.
 */
export async function refuseOtherApplications(client: pg.Client): Promise<void> {
  const { rows: tables } = await client.query<Table>(TABLES)
  const namesFrom = async (sql: string): Promise<string[]> =>
    (await client.query<{ name: string }>(sql)).rows.map(({ name }) => name)
  const history = tables.some(({ isHistory, isReadable }) => isHistory && isReadable)
    ? await namesFrom('SELECT migration_name AS name FROM _prisma_migrations')
    : null
  if (history?.includes(FIRST_MIGRATION)) return

  // Emptying the schema `public` leaves tfleet's queue. Another application's would lose its finished jobs to tfleet's settings.
  const isOwnQueue =
    tables.some(({ schema, name, isReadable }) => schema === 'pgboss' && name === 'queue' && isReadable) &&
    (await namesFrom('SELECT name FROM pgboss.queue')).every((name) => name === QUEUE || name.startsWith('__pgboss__'))
  const others = tables.filter(
    ({ schema, isHistory }) => !(isHistory && history?.length === 0) && !(schema === 'pgboss' && isOwnQueue),
  )
  if (others.length === 0) return
  throw new UserError(
    `The database "${client.database}" holds another application's tables: ` +
      `${listOf(others.map(({ schema, name }) => `${schema}.${name}`))}. Nothing was changed. ` +
      'Point DATABASE_URL at an empty database, or unset it to use the embedded one.',
  )
}
