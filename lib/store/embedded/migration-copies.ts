import { hash } from 'node:crypto'
import { mkdir, open, readdir, readFile, rename, rm } from 'node:fs/promises'
import { dirname, join } from 'node:path'
import { codeOf, messageOf, UserError } from '@/lib/common/errors'
import type { Transaction } from '../client'
import { faultOfError } from './faults'
import { COPIES_SETTING } from './layout'

const COPY = '.json'
const DELETED = '.deleted'
const FILE_NAME = /^([\da-f]{32}-\d+)(\.json|\.deleted)$/

/** Tells a migration from an earlier one of the same name. Names may hold what a file name cannot. */
export function copyIdOf(name: string, createdAt: Date): string {
  return `${prefixOf(name)}${createdAt.getTime()}`
}

function prefixOf(name: string): string {
  return `${hash('sha256', name).slice(0, 32)}-`
}

/**
 * The embedded database does not sync to disk, so each saved migration also has a file that is synced. A deleted one
 * leaves an empty file, so that a database which has lost the deletion cannot bring it back. Use it only inside the
 * transaction that it was made with: the database runs one at a time, which keeps other processes out of the folder.
 */
export class MigrationCopies {
  private constructor(private readonly folder: string) {}

  /** Null on a Postgres server. */
  static async of(tx: Transaction): Promise<MigrationCopies | null> {
    const [row] = await tx.$queryRaw<{ folder: string | null }[]>`
      SELECT current_setting(${COPIES_SETTING}, true) AS folder`
    return row?.folder ? new MigrationCopies(row.folder) : null
  }

  /** Ids. Of those with one name, the newest comes first. */
  async list(): Promise<{ kept: string[]; deleted: string[] }> {
    const names = await readdir(this.folder).catch((error: unknown) =>
      codeOf(error) === 'ENOENT' ? [] : this.fail(error),
    )
    const files = names.map((name) => FILE_NAME.exec(name))
    const idsOf = (suffix: string): string[] => files.flatMap((file) => (file?.[2] === suffix ? (file[1] ?? []) : []))
    const deleted = idsOf(DELETED)
    const kept = idsOf(COPY).filter((id) => !deleted.includes(id))
    return { kept: kept.sort().reverse(), deleted }
  }

  pathOf(id: string): string {
    return this.inFolder(id + COPY)
  }

  read(id: string): Promise<Uint8Array> {
    return readFile(this.pathOf(id)).catch((error: unknown) => this.fail(error))
  }

  write(id: string, text: string): Promise<void> {
    return this.replace(id + DELETED, id + COPY, text)
  }

  /** Also any other copy of that name, which a save that failed to commit may have left. */
  async delete(name: string, createdAt: Date): Promise<void> {
    const others = (await this.list()).kept.filter((id) => id.startsWith(prefixOf(name)))
    for (const id of new Set([copyIdOf(name, createdAt), ...others])) await this.replace(id + COPY, id + DELETED, '')
  }

  /** The new file is whole and on disk before the old one goes. */
  private async replace(oldName: string, newName: string, text: string): Promise<void> {
    const draft = this.inFolder('draft')
    try {
      await mkdir(this.folder, { recursive: true, mode: 0o700 })
      await sync(dirname(this.folder))
      await sync(draft, text)
      await rename(draft, this.inFolder(newName))
      await sync(this.folder)
      await rm(this.inFolder(oldName), { force: true })
      await sync(this.folder)
    } catch (error) {
      this.fail(error)
    }
  }

  private inFolder(name: string): string {
    return join(/* turbopackIgnore: true */ this.folder, name)
  }

  private fail(error: unknown): never {
    const cause = faultOfError(error).cause === 'disk-full' ? 'the disk is full' : messageOf(error)
    throw new UserError(`Saved migrations cannot be kept in ${this.folder}: ${cause}.`)
  }
}

/** Syncs a folder or, having written the text to it, a file. */
async function sync(path: string, text?: string): Promise<void> {
  const handle = await open(path, text === undefined ? 'r' : 'w', 0o600)
  try {
    if (text !== undefined) await handle.writeFile(text)
    await handle.sync()
  } finally {
    await handle.close()
  }
}
