import { existsSync, mkdirSync, readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { PGlite } from '@electric-sql/pglite'
import { type Fault, faultOf, faultOfError } from './faults'
import { CLUSTER, COPIES_SETTING, UNFINISHED_MARK } from './layout'

export type OpenedCluster = { db: PGlite; recreatedFolders: string[] } | { fault: Fault }

/** Postgres needs these although they are empty. Git, object stores and some archivers drop empty folders. */
const EMPTY_FOLDERS = [
  'pg_commit_ts',
  'pg_dynshmem',
  'pg_logical/mappings',
  'pg_logical/snapshots',
  'pg_notify',
  'pg_replslot',
  'pg_serial',
  'pg_snapshots',
  'pg_stat',
  'pg_stat_tmp',
  'pg_tblspc',
  'pg_twophase',
  'pg_wal/archive_status',
  'pg_wal/summaries',
]
/** A line of Postgres's log, after its time and process id, with which it gives up. */
const LAST_WORDS = /^\S+ \S+ \S+ \[\d+\] (?:FATAL|PANIC): +(.*)/

/**
 * Opens the cluster in the working folder, or creates it.
 * @param onCrash must end the process: once Postgres has given up on a query, PGlite retries it without end
 */
export async function openCluster(copiesFolder: string, onCrash: (fault: Fault) => never): Promise<OpenedCluster> {
  let isOpen = false
  let loggedFault: Fault | undefined
  const onStderr = (line: string): boolean => {
    const detail = LAST_WORDS.exec(line)?.[1]
    if (detail === undefined) return false
    if (isOpen) onCrash(faultOf(detail, 'other'))
    loggedFault ??= faultOf(detail, 'damaged')
    return false
  }
  try {
    // A process that was killed while it created the cluster left one that cannot start, and holds nothing.
    if (existsSync(UNFINISHED_MARK)) rmSync(CLUSTER, { recursive: true, force: true })
    const isNew = !existsSync(CLUSTER) || readdirSync(CLUSTER).length === 0
    if (isNew) writeFileSync(UNFINISHED_MARK, '')
    // PGlite would take the folder for an empty one, and write a new cluster over it.
    else if (!existsSync(join(CLUSTER, 'PG_VERSION')))
      return { fault: { cause: 'damaged', detail: `the file ${CLUSTER}/PG_VERSION is missing` } }
    const recreatedFolders = isNew ? [] : recreateEmptyFolders()
    // Postgres would keep up to 1 GB of old log files, to write over them later.
    const startParams = [...PGlite.defaultStartParams, '-c', 'wal_recycle=off']
    const db = await PGlite.create(resolve(CLUSTER), { startParams, onStderr })
    rmSync(UNFINISHED_MARK, { force: true })
    isOpen = true
    await db.exec("SET TIME ZONE 'UTC'")
    await db.query('SELECT set_config($1, $2, false)', [COPIES_SETTING, copiesFolder])
    return { db, recreatedFolders }
  } catch (error) {
    // Postgres starts, and then fails its first queries, when the files of its own catalog are damaged.
    const isFromPostgres = error instanceof Error && 'severity' in error
    return { fault: loggedFault ?? (isFromPostgres ? faultOf(error.message, 'damaged') : faultOfError(error)) }
  }
}

function recreateEmptyFolders(): string[] {
  const missing = EMPTY_FOLDERS.filter((folder) => !existsSync(join(CLUSTER, folder)))
  for (const folder of missing) mkdirSync(join(CLUSTER, folder), { recursive: true })
  return missing
}
