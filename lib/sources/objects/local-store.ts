import { closeSync, constants, fstatSync, lstatSync, openSync, readSync, type Stats, statSync } from 'node:fs'
import { sep } from 'node:path'
import { compareText } from '@/lib/common/collections'
import { codeOf, UserError } from '@/lib/common/errors'
import { hasStateName } from '@/lib/terraform/state/read-state'
import { listFolder, realPathOf, systemPath } from '../file-names'
import { causeOf } from '../system-errors'
import type { Download, ListedObject, ObjectStore, Portion } from './store'

/** A bucket as `aws s3 sync` leaves it. The calls are synchronous, which is several times faster for small files. */
export class LocalStore implements ObjectStore {
  private readonly identity: string | null

  constructor(private readonly directory: string) {
    this.identity = identityOf(directory)
  }

  async list(): Promise<ListedObject[]> {
    const objects: ListedObject[] = []
    this.collect(this.directory, '', [], objects)
    return objects.sort((a, b) => compareText(a.key, b.key))
  }

  async get(listed: ListedObject, portion: Portion): Promise<Download> {
    const path = systemPath(this.directory + sep + listed.key)
    let descriptor: number | undefined
    try {
      descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK)
      const stats = fstatSync(descriptor)
      if (!stats.isFile()) return { kind: 'gone' }
      const object = objectOf(listed.key, stats)
      if (portion.kind === 'whole' && stats.size > portion.bytes) return { kind: 'content', object, bytes: null }
      return { kind: 'content', object, bytes: readStart(descriptor, Math.min(stats.size, portion.bytes)) }
    } catch (error) {
      const code = codeOf(error)
      if (code === 'ENOENT' && this.wasDeleted(path)) return { kind: 'gone' }
      const reason = code === 'EACCES' || code === 'EPERM' ? 'forbidden' : 'failed'
      return { kind: 'refused', reason, detail: `The file cannot be read: ${causeOf(error)}.` }
    } finally {
      if (descriptor !== undefined) closeSync(descriptor)
    }
  }

  close(): void {}

  /** Not so if it is a link that leads nowhere, or if the copy was unmounted in the middle of a scan. */
  private wasDeleted(path: string | Buffer): boolean {
    return (
      this.identity !== null && identityOf(this.directory) === this.identity && identityOf(path, lstatSync) === null
    )
  }

  /** @param linked the folders that links led to on the way here, by which a loop is known */
  private collect(folder: string, prefix: string, linked: string[], objects: ListedObject[]): void {
    try {
      for (const child of listFolder(folder)) {
        if (child.name === '.git') continue
        const path = folder + sep + child.name
        const key = prefix + child.name
        if (child.kind === 'directory') {
          this.collect(path, `${key}/`, linked, objects)
          continue
        }
        const stats = targetOf(path)
        // A state behind a broken link is unreadable, and not absent.
        if (!stats && child.kind === 'link' && hasStateName(key))
          objects.push(objectOf(key, lstatSync(systemPath(path))))
        if (stats?.isFile()) objects.push(objectOf(key, stats))
        if (!stats?.isDirectory()) continue
        const target = realPathOf(path)
        const loops = linked.includes(target) || (realPathOf(folder) + sep).startsWith(target + sep)
        if (!loops) this.collect(path, `${key}/`, [...linked, target], objects)
      }
    } catch (error) {
      throw error instanceof UserError ? error : new UserError(`Cannot list the folder ${folder}: ${causeOf(error)}.`)
    }
  }
}

/** Null if it cannot be found. A mount point has another identity once its volume has gone. */
function identityOf(path: string | Buffer, stat: (path: string | Buffer) => Stats = statSync): string | null {
  try {
    const { dev, ino } = stat(path)
    return `${dev} ${ino}`
  } catch {
    return null
  }
}

/** Null for a link that leads nowhere or round in a circle. */
function targetOf(path: string): Stats | null {
  try {
    return statSync(systemPath(path))
  } catch (error) {
    if (['ENOENT', 'ELOOP', 'ENOTDIR'].includes(codeOf(error) ?? '')) return null
    throw error
  }
}

/** `aws s3 sync` sets a file's mtime to the object's, so the ctime is what shows every change. */
function objectOf(key: string, { size, mtime, mtimeMs, ctimeMs, ino }: Stats): ListedObject {
  return { key, size, etag: `${size}-${mtimeMs}-${ctimeMs}-${ino}`, modifiedAt: mtime.toISOString() }
}

function readStart(descriptor: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length)
  let filled = 0
  for (let count; filled < length && (count = readSync(descriptor, bytes, filled, length - filled, filled)) > 0;)
    filled += count
  return bytes.subarray(0, filled)
}
