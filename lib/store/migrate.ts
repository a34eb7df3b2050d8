import { hash, randomUUID } from 'node:crypto'
import { readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import pg from 'pg'
import { messageOf, UserError } from '@/lib/common/errors'
import { packageRoot } from '@/lib/common/package-root'
import { refuseOtherApplications } from './other-applications'

export interface SchemaMigration {
  name: string
  sql: string
}

/** Prisma's own lock and table, so that its tools understand the database. They need a binary that tfleet does without. */
const MIGRATION_LOCK = 72707369
const CREATE_HISTORY = `
  CREATE TABLE IF NOT EXISTS _prisma_migrations (
    id varchar(36) PRIMARY KEY,
    checksum varchar(64) NOT NULL,
    finished_at timestamptz,
    migration_name varchar(255) NOT NULL,
    logs text,
    rolled_back_at timestamptz,
    started_at timestamptz NOT NULL DEFAULT now(),
    applied_steps_count int NOT NULL DEFAULT 0
  )`

export function migrationsDirectory(): string {
  return join(packageRoot(), 'prisma', 'migrations')
}

export function readMigrations(): SchemaMigration[] {
  return readdirSync(migrationsDirectory(), { withFileTypes: true })
    .filter((entry) => entry.isDirectory())
    .map(({ name }) => name)
    .sort()
    .map((name) => ({ name, sql: readFileSync(join(migrationsDirectory(), name, 'migration.sql'), 'utf8') }))
}

/** Applies all that are missing or none of them, and returns their names. Racing processes take turns. */
export async function migrate(client: pg.Client, migrations = readMigrations()): Promise<string[]> {
  await client.query('BEGIN')
  try {
    await client.query('SELECT pg_advisory_xact_lock($1)', [MIGRATION_LOCK])
    await refuseOtherApplications(client)
    await client.query(CREATE_HISTORY)
    const missing = await missingMigrations(client, migrations)
    for (const { name, sql } of missing) {
      await client.query(sql)
      await client.query(
        `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
         VALUES ($1, $2, $3, now(), 1)`,
        [randomUUID(), hash('sha256', sql), name],
      )
    }
    await client.query('COMMIT')
    return missing.map(({ name }) => name)
  } catch (error) {
    await client.query('ROLLBACK')
    if (!(error instanceof pg.DatabaseError)) throw error
    throw new UserError(`The database could not be migrated, and is as it was: ${messageOf(error)}.`)
  }
}

async function missingMigrations(client: pg.Client, migrations: SchemaMigration[]): Promise<SchemaMigration[]> {
  const { rows } = await client.query<{ name: string; checksum: string }>(
    'SELECT migration_name AS name, checksum FROM _prisma_migrations WHERE finished_at IS NOT NULL',
  )
  for (const { name, checksum } of rows) {
    const known = migrations.find((migration) => migration.name === name)
    if (!known)
      throw new UserError(
        `The database has the migration ${name}, which this tfleet does not know. ` +
          'It belongs to a newer tfleet or to another program.',
      )
    if (hash('sha256', known.sql) !== checksum)
      throw new UserError(
        `The migration ${name} was edited after it was applied to the database. Install tfleet again.`,
      )
  }
  return migrations.filter(({ name }) => !rows.some((row) => row.name === name))
}
