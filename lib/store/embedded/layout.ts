import { resolve } from 'node:path'
import type { Fault } from './faults'

/** The names inside an embedded database's folder. */
export const CLUSTER = 'cluster'
export const UNFINISHED_MARK = 'cluster.unfinished'
export const POSTGRES_SOCKET = '.s.PGSQL.5432'
/** Each process that uses the database holds a connection to this. Listening on it is also the lock on the folder. */
export const KEEPER_SOCKET = 'keeper.sock'

/** The copies of saved migrations lie beside the database's folder, so that they stay when it is removed. */
export function copiesFolderFor(directory: string): string {
  return resolve(directory, '..', 'saved-migrations')
}

/** The Postgres setting through which the keeper tells every user of the database where that folder is. */
export const COPIES_SETTING = 'tfleet.saved_migrations_folder'

/** A line that the keeper says on a connection: one as it begins, and `failed` if Postgres stops later. */
export type Status = { kind: 'ready'; startedAt: number; recreatedFolders: string[] } | { kind: 'failed'; fault: Fault }

/** The exit code of a keeper that had no room even for its socket, and so cannot say it. */
export const EXIT_DISK_FULL = 28
