import assert from 'node:assert/strict'
import { required } from '@/lib/common/collections'
import { query } from '@/test/support/postgres'
import { TARGET } from './fleet/organisation'
import type { Installation } from './lab'
import type { WrittenFleet } from './large-fleet'
import { timeCommand } from './timing'
import { verifyReport } from './verify'

export interface Scan {
  /** Of the whole command. */
  time: number
  stacks: number
  statesRead: number
  foldersParsed: number
}

export async function timeScan(into: Installation, sources: string[], env: Record<string, string> = {}): Promise<Scan> {
  const { time } = await timeCommand(['scan', ...sources, ...into.args], { env: { ...into.env, ...env } })
  const rows = (await query(
    into.env.DATABASE_URL,
    `SELECT stack_count AS stacks, states_read AS "statesRead", folders_parsed AS "foldersParsed"
     FROM scans ORDER BY id DESC LIMIT 1`,
  )) as Omit<Scan, 'time'>[]
  return { time, ...required(rows[0], 'a scan') }
}

export function verifyWork({ statesRead, foldersParsed }: Scan, states: number, folders: number): void {
  const expected = { statesRead: states, foldersParsed: folders }
  assert.deepEqual({ statesRead, foldersParsed }, expected)
}

/** Verifies the report from the database, and returns how long it took. */
export async function timeStoredReport({ args, env }: Installation, fleet: WrittenFleet): Promise<number> {
  const { time, result } = await timeCommand(['report', '--target', TARGET, '--format', 'json', ...args], { env })
  verifyReport(result, fleet)
  return time
}
