import { existsSync, realpathSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { UserError } from '@/lib/common/errors'
import { causeOfQueryFault } from '@/lib/store/client'
import { type DatabaseLocation, type OpenDatabase, openDatabase } from '@/lib/store/open'
import type { DataOptions } from './options'

export interface Storage {
  /** Holds everything of this fleet that is not in a Postgres server. */
  directory: string
  cacheDirectory: string
  database: DatabaseLocation
}

/** The file that is running, also when it was started through a link. */
export function entryFile(): string {
  return realpathSync(process.argv[1] ?? '')
}

/** The sample has a folder and a database of its own, so that it can never mix with a real fleet. */
export function storageFor({ dataDir, sample }: DataOptions & { sample?: boolean }): Storage {
  const directory = resolve(dataDir, sample ? 'sample' : '.')
  const url = sample ? undefined : process.env.DATABASE_URL
  return {
    directory,
    cacheDirectory: join(directory, 'cache'),
    database: url
      ? { kind: 'server', url }
      : { kind: 'embedded', directory: join(directory, 'database'), keeperCommand: [entryFile(), 'embedded-database'] },
  }
}

export function hasDatabase({ database }: Storage): boolean {
  return database.kind === 'server' || existsSync(database.directory)
}

export async function withDatabase<Result>(
  { database }: Storage,
  use: (opened: OpenDatabase) => Promise<Result>,
): Promise<Result> {
  const opened = await openDatabase(database)
  try {
    return await use(opened)
  } catch (error) {
    const cause = causeOfQueryFault(error)
    throw cause === null ? error : new UserError(`The database failed, and holds the last good view: ${cause}`)
  } finally {
    await opened.close()
  }
}
