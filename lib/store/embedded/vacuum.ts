import { required } from '@/lib/common/collections'
import type { Session } from './session'

const CHECK_MS = 2000
const LEAST_LOG_BYTES = 4 * 2 ** 20
const SHARE_OF_DATABASE = 0.1

/**
 * Does the work of autovacuum and the checkpointer, which PGlite lacks. Without it, neither replaced rows nor the
 * write-ahead log give their space back. The growth of that log measures how much has changed. Returns the function
 * that stops it, after a last vacuum: a database that only runs for one scan at a time would otherwise never have one.
 */
export async function startVacuuming(session: Session): Promise<() => Promise<void>> {
  const { db } = session
  const ask = async (expression: string): Promise<number> =>
    required((await db.query<{ value: number }>(`SELECT (${expression})::float8 AS value`)).rows[0]).value
  const logPosition = (): Promise<number> => ask("pg_current_wal_insert_lsn() - '0/0'")
  const allowedGrowth = async (): Promise<number> =>
    Math.max(LEAST_LOG_BYTES, SHARE_OF_DATABASE * (await ask('pg_database_size(current_database())')))
  let vacuumedAt = await logPosition()
  let allowance = LEAST_LOG_BYTES

  async function vacuumAfter(bytes: () => number): Promise<void> {
    const endTurn = await session.takeTurn()
    try {
      if ((await logPosition()) - vacuumedAt <= bytes()) return
      await db.exec('VACUUM')
      await db.exec('CHECKPOINT')
      vacuumedAt = await logPosition()
      allowance = await allowedGrowth()
    } catch {
      // The next check tries again. What stops a vacuum, such as a full disk, also fails the writes of a scan, which says so.
    } finally {
      endTurn()
    }
  }

  let check: Promise<void> | null = null
  const timer = setInterval(() => {
    check ??= vacuumAfter(() => allowance).finally(() => (check = null))
  }, CHECK_MS)
  return () => {
    clearInterval(timer)
    return vacuumAfter(() => 0)
  }
}
