import { onTestFinished } from 'vitest'
import type { Config } from '@/lib/config/config'
import { renderReport } from '@/lib/reports/render'
import { scanNow } from '@/lib/scan/scan-now'
import type { ScanSetting } from '@/lib/scan/session'
import { openDatabase } from '@/lib/store/open'
import { loadSnapshot } from '@/lib/store/snapshot'
import { assess } from '@/lib/upgrades/assess'
import { parseTarget } from '@/lib/upgrades/kinds'
import { type MemoryDatabase, startMemoryDatabase } from '@/scripts/memory-database'
import { query } from './postgres'
import { temporaryDirectory } from './temporary'

/** Gives the URL of an empty database. */
export type MakeDatabase = () => Promise<string>

let memory: Promise<MemoryDatabase> | undefined

/** PGlite takes seconds to start, so each test empties the same one. */
export const emptyMemoryDatabase: MakeDatabase = async () => {
  const { url } = await (memory ??= startMemoryDatabase())
  await query(url, 'DROP SCHEMA IF EXISTS public, pgboss CASCADE; CREATE SCHEMA public')
  return url
}

/** Migrated, and closed when the test ends. */
export async function openStore(url: string) {
  const { db, close } = await openDatabase({ kind: 'server', url })
  onTestFinished(close)
  const cacheDirectory = temporaryDirectory()
  const snapshot = async () => (await loadSnapshot(db))!
  const assessment = async (target = '1.9.8') => {
    const { fleet, policy } = await snapshot()
    return assess(fleet, parseTarget(target), policy, new Date())
  }
  return {
    db,
    url,
    cacheDirectory,
    snapshot,
    assessment,
    scan: (config: Config, more: Partial<ScanSetting> = {}) => scanNow({ db, config, cacheDirectory, ...more }),
    report: async () => JSON.parse((await renderReport('json', { assessment: await assessment() })).body),
    /** The version of each served stack, by name. */
    versions: async () =>
      Object.fromEntries(
        (await db.stack.findMany({ where: { retiredAt: null } })).map(({ name, version }) => [name, version]),
      ),
  }
}
