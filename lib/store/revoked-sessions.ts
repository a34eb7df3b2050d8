import type { Database } from './client'

/** The ids of the sessions that were signed out of and have not expired. */
export async function revokedSessions(db: Database): Promise<string[]> {
  const rows = await db.revokedSession.findMany({ where: { expiresAt: { gt: new Date() } }, select: { id: true } })
  return rows.map(({ id }) => id)
}

export async function revokeSession(db: Database, id: string, expiresAt: Date): Promise<void> {
  await db.revokedSession.createMany({ data: { id, expiresAt }, skipDuplicates: true })
  await db.revokedSession.deleteMany({ where: { expiresAt: { lte: new Date() } } })
}
