import * as z from 'zod'
import { messageOf, UserError } from '@/lib/common/errors'
import { decodeText } from '@/lib/common/text'
import { type Migration, migrationName, migrationSchema, parseMigration } from '@/lib/planner'
import { fromDocument, storableJson } from './bulk'
import type { Database, Transaction } from './client'
import { copyIdOf, MigrationCopies } from './embedded/migration-copies'

export interface SavedMigration {
  name: string
  target: string
  createdAt: string
  createdBy: string | null
}

const author = z.object({ createdBy: z.string().nullable().catch(null) })

/** False if the name is taken: an approved plan is never overwritten. */
export function saveMigration(db: Database, migration: Migration, createdBy: string | null): Promise<boolean> {
  return db.$transaction(async (tx) => {
    if (!(await insert(tx, migration, createdBy))) return false
    const copies = await MigrationCopies.of(tx)
    await copies?.write(
      copyIdOf(migration.name, new Date(migration.createdAt)),
      storableJson({ ...migration, createdBy }),
    )
    return true
  })
}

async function insert(tx: Transaction, migration: Migration, createdBy: string | null): Promise<boolean> {
  const { name, plan, createdAt } = migration
  const added = await tx.$executeRaw`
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

/** Throws a `UserError` for one that is malformed: its text goes into commands and patches, as an exported one's does. */
export async function findMigration(db: Database, name: string): Promise<Migration | null> {
  const saved = isPossibleName(name) ? await db.savedMigration.findUnique({ where: { name } }) : null
  if (!saved) return null
  const result = migrationSchema.safeParse(saved.content)
  if (result.success) return result.data
  const field = result.error.issues[0]?.path.join('.') || 'format'
  throw new UserError(
    `The saved migration "${name}" cannot be read: "${field}" is missing or malformed. ` +
      'It was changed in the database, or saved by a newer tfleet.',
  )
}

export async function deleteMigration(db: Database, name: string): Promise<boolean> {
  if (!isPossibleName(name)) return false
  return db.$transaction(async (tx) => {
    const [deleted] = await tx.$queryRaw<{ createdAt: Date }[]>`
      DELETE FROM saved_migrations WHERE name = ${name} RETURNING created_at AS "createdAt"`
    if (deleted) await (await MigrationCopies.of(tx))?.delete(name, deleted.createdAt)
    return deleted !== undefined
  })
}

/**
 * Makes the embedded database and the copies of its saved migrations agree, whichever of them is new or out of date.
 * Returns the names of the migrations that it brought back into the database.
 */
export function restoreMigrations(db: Database): Promise<string[]> {
  return db.$transaction(async (tx) => {
    const copies = await MigrationCopies.of(tx)
    if (!copies) return []
    const { kept, deleted } = await copies.list()
    const rows = await tx.savedMigration.findMany({ omit: { content: true } })
    const stored = new Map(rows.map((row) => [copyIdOf(row.name, row.createdAt), row]))
    for (const [id, { name, createdBy }] of stored) {
      if (deleted.includes(id)) {
        await tx.savedMigration.delete({ where: { name } })
      } else if (!kept.includes(id)) {
        const { content } = await tx.savedMigration.findUniqueOrThrow({ where: { name } })
        await copies.write(id, storableJson({ ...fromDocument<object>(content), createdBy }))
      }
    }
    const restored: string[] = []
    for (const id of kept.filter((id) => !stored.has(id))) {
      const { migration, createdBy } = parseCopy(copies.pathOf(id), decodeText(await copies.read(id)))
      if (await insert(tx, migration, createdBy)) restored.push(migration.name)
    }
    return restored
  })
}

/** A copy is an exported migration with one more field. */
function parseCopy(path: string, text: string): { migration: Migration; createdBy: string | null } {
  try {
    return { migration: parseMigration('it', text), createdBy: author.parse(JSON.parse(text)).createdBy }
  } catch (error) {
    throw new UserError(
      `The saved migration in ${path} cannot be brought back, because ${messageOf(error)} ` +
        'Restore that file from a backup, or move it away.',
    )
  }
}

/** Names come from URLs, and Postgres refuses some characters. */
function isPossibleName(name: string): boolean {
  return migrationName.safeParse(name).success
}
