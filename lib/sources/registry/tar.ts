import { buffer } from 'node:stream/consumers'
import { extract } from 'tar-stream'

export interface ArchiveEntry {
  path: string
  kind: 'file' | 'link'
  /** A link's content is its target. */
  content: Uint8Array
}

/** The library calls the format from before ustar unknown, and its types leave this option out. */
const OPTIONS: Parameters<typeof extract>[0] & { allowUnknownFormat: boolean } = { allowUnknownFormat: true }

/** The files and symbolic links. A hard link becomes a copy. */
export async function readTar(tar: Buffer): Promise<ArchiveEntry[]> {
  const entries = new Map<string, ArchiveEntry>()
  const extractor = extract(OPTIONS)
  extractor.end(tar)
  for await (const entry of extractor) {
    const { name: path, type, linkname } = entry.header
    // A folder has no content, and its stream never ends if its header gives a size.
    if (type === 'directory') continue
    const content = await buffer(entry)
    const original = type === 'link' && entries.get(linkname)
    if (original) entries.set(path, { ...original, path })
    else if (type === 'symlink') entries.set(path, { path, kind: 'link', content: Buffer.from(linkname ?? '') })
    else if (type === 'file') entries.set(path, { path, kind: 'file', content })
  }
  return [...entries.values()]
}
