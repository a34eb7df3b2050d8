import { type Migration, migrationName } from '@/lib/readiness/plan/migration'
import { fromDocument, storableJson } from './bulk'
import type { Database } from './client'

export interface SavedMigration {
  name: string
  target: string
  createdAt: string
  createdBy: string | null
}

/** False if the name is taken: an approved plan is never overwritten. */
export async function saveMigration(db: Database, migration: Migration, createdBy: string | null): Promise<boolean> {
  const { name, plan, createdAt } = migration
  const added = await db.$executeRaw`
    INSERT INTO saved_migrations (name, target, created_at, created_by, content)
    VALUES (${name}, ${plan.target}, ${createdAt}::timestamptz, ${createdBy}, ${storableJson(migration)}::json)
    ON CONFLICT DO NOTHING`
  return added > 0
}

/** Newest first. */
export async function listMigrations(db: Database): Promise<SavedMigration[]> {
  const saved = await db.savedMigration.findMany({ omit: { content: true }, orderBy: { createdAt: 'desc' } })
  return saved.map((migration) => ({ ...migration, createdAt: migration.createdAt.toISOString() }))
}

export async function findMigration(db: Database, name: string): Promise<Migration | null> {
  const saved = isPossibleName(name) ? await db.savedMigration.findUnique({ where: { name } }) : null
  return saved && fromDocument<Migration>(saved.content)
}

export async function deleteMigration(db: Database, name: string): Promise<boolean> {
  return isPossibleName(name) && (await db.savedMigration.deleteMany({ where: { name } })).count > 0
}

/** Names come from URLs, and Postgres refuses some characters. */
function isPossibleName(name: string): boolean {
  return migrationName.safeParse(name).success
}
