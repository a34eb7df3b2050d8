import { hash } from 'node:crypto'
import { constants } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { cached } from '@/lib/common/collections'
import { codeOf, UserError } from '@/lib/common/errors'
import { decodeText } from '@/lib/common/text'
import { LIMITS } from '@/lib/hcl/limits'
import type { FileContent, FileTree } from '@/lib/terraform/file-tree'
import { FILE_PROBLEMS } from '../file-problems'
import { isOrdinaryName, ObjectTree, type TreeObject } from '../object-tree'
import type { ArchiveEntry } from './tar'

export const MAX_ARCHIVE_BYTES = 64 * 1024 * 1024
export const MAX_UNPACKED_BYTES = 128 * 1024 * 1024
const TOO_LARGE = `its archive unpacks to more than the limit of ${MAX_UNPACKED_BYTES / 1024 / 1024} MiB`

interface Unpacked extends TreeObject {
  children: Map<string, Unpacked>
  /** Missing for a folder, and for a file past the limit. */
  bytes?: Uint8Array
}

/** Unpacks a .zip or .tar.gz in memory, so that no name in it can touch the disk. */
export async function archiveTree(archive: Buffer): Promise<FileTree> {
  const root = newFolder()
  for (const { path, kind, content } of await entriesOf(archive)) {
    const names = path.split('/').filter((name) => name !== '' && name !== '.')
    const name = names.at(-1)
    if (!name || path.endsWith('/') || !names.every(isOrdinaryName)) continue
    const folder = names.slice(0, -1).reduce((parent, child) => cached(parent.children, child, newFolder), root)
    // A copy, so that the unpacked whole is not held for the sake of its small files.
    const bytes = content.length > LIMITS.fileBytes ? undefined : new Uint8Array(content)
    folder.children.set(name, { kind, id: hash('sha256', content), children: new Map(), bytes })
  }
  const content = ({ bytes }: Unpacked): FileContent =>
    bytes ? { text: decodeText(bytes) } : { problem: FILE_PROBLEMS.tooLarge }
  return new ObjectTree({ children: (folder) => folder.children, content }, root)
}

function newFolder(): Unpacked {
  return { kind: 'directory', id: '', children: new Map() }
}

/** The libraries are loaded here, since most commands meet no archive. */
async function entriesOf(archive: Buffer): Promise<ArchiveEntry[]> {
  try {
    if (archive.toString('latin1', 0, 2) === 'PK') return await readZip(archive)
    const { readTar } = await import('./tar')
    return await readTar(gunzipSync(archive, { maxOutputLength: MAX_UNPACKED_BYTES }))
  } catch (error) {
    if (error instanceof UserError) throw error
    throw new UserError(
      codeOf(error) === 'ERR_BUFFER_TOO_LARGE' ? TOO_LARGE : 'its download is not a complete .tar.gz or .zip',
    )
  }
}

async function readZip(archive: Buffer): Promise<ArchiveEntry[]> {
  const { unzipSync } = await import('fflate')
  let total = 0
  const links = new Set<string>()
  const files = unzipSync(archive, {
    filter({ name, attrs = 0, size, originalSize }) {
      // The upper half holds a Unix file mode.
      if (((attrs >>> 16) & constants.S_IFMT) === constants.S_IFLNK) links.add(name)
      total += Math.max(size, originalSize)
      if (total > MAX_UNPACKED_BYTES) throw new UserError(TOO_LARGE)
      return true
    },
  })
  return Object.entries(files).map(([path, content]) => ({ path, kind: links.has(path) ? 'link' : 'file', content }))
}
