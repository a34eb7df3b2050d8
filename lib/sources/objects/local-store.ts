import {
  closeSync,
  constants,
  existsSync,
  fstatSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs'
import { sep } from 'node:path'
import { compareText } from '@/lib/common/collections'
import { codeOf, UserError } from '@/lib/common/errors'
import { causeOf } from '../system-errors'
import type { Download, ListedObject, ObjectStore, Portion } from './store'

/** A bucket as `aws s3 sync` leaves it. The calls are synchronous, which is several times faster for small files. */
export class LocalStore implements ObjectStore {
  constructor(private readonly directory: string) {}

  async list(): Promise<ListedObject[]> {
    const objects: ListedObject[] = []
    this.collect(this.directory, '', [], objects)
    return objects.sort((a, b) => compareText(a.key, b.key))
  }

  async get(listed: ListedObject, portion: Portion): Promise<Download> {
    let descriptor: number | undefined
    try {
      descriptor = openSync(this.directory + sep + listed.key, constants.O_RDONLY | constants.O_NONBLOCK)
      const stats = fstatSync(descriptor)
      if (!stats.isFile()) return { kind: 'gone' }
      const object = objectOf(listed.key, stats)
      if (portion.kind === 'whole' && stats.size > portion.bytes) return { kind: 'content', object, bytes: null }
      return { kind: 'content', object, bytes: readStart(descriptor, Math.min(stats.size, portion.bytes)) }
    } catch (error) {
      const code = codeOf(error)
      // A copy that is unmounted in the middle of a scan has not lost its states.
      if (code === 'ENOENT' && existsSync(this.directory)) return { kind: 'gone' }
      const reason = code === 'EACCES' || code === 'EPERM' ? 'forbidden' : 'failed'
      return { kind: 'refused', reason, detail: `The file cannot be read: ${causeOf(error)}.` }
    } finally {
      if (descriptor !== undefined) closeSync(descriptor)
    }
  }

  close(): void {}

  /** @param linked the folders that links led to on the way here, by which a loop is known */
  private collect(folder: string, prefix: string, linked: string[], objects: ListedObject[]): void {
    try {
      for (const child of readdirSync(folder, { withFileTypes: true })) {
        if (child.name === '.git') continue
        const path = folder + sep + child.name
        const key = prefix + child.name
        if (child.isDirectory()) {
          this.collect(path, `${key}/`, linked, objects)
          continue
        }
        const stats = statSync(path, { throwIfNoEntry: false })
        if (stats?.isFile()) objects.push(objectOf(key, stats))
        if (!stats?.isDirectory()) continue
        const target = realpathSync.native(path)
        const loops = linked.includes(target) || (realpathSync.native(folder) + sep).startsWith(target + sep)
        if (!loops) this.collect(path, `${key}/`, [...linked, target], objects)
      }
    } catch (error) {
      throw error instanceof UserError ? error : new UserError(`Cannot list the folder ${folder}: ${causeOf(error)}.`)
    }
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
