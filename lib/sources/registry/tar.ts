import { decodeText } from '@/lib/common/text'

export interface ArchiveEntry {
  path: string
  kind: 'file' | 'link'
  /** A link's content is its target. */
  content: Uint8Array
}

const BLOCK = 512

/** Ours, because nanotar drops the targets of links and the first part of a long ustar path. */
export function readTar(tar: Buffer): ArchiveEntry[] {
  const entries = new Map<string, ArchiveEntry>()
  let long: { path?: string; link?: string } = {}
  for (let offset = 0; tar[offset] !== 0;) {
    const field = (start: number, length: number): string =>
      textOf(tar.subarray(offset + start, offset + start + length))
    const size = parseInt(field(124, 12), 8)
    const content = tar.subarray(offset + BLOCK, offset + BLOCK + size)
    if (content.length !== size) throw new Error('The archive is cut off')
    const type = field(156, 1)
    if (type === 'x') long = { ...long, ...extendedNames(decodeText(content)) }
    else if (type === 'L') long.path = textOf(content)
    else if (type === 'K') long.link = textOf(content)
    else {
      const prefix = field(257, 6) === 'ustar' ? field(345, 155) : ''
      const path = long.path ?? (prefix ? `${prefix}/${field(0, 100)}` : field(0, 100))
      const link = long.link ?? field(157, 100)
      const original = type === '1' && entries.get(link)
      if (original) entries.set(path, { ...original, path })
      else if (type === '2') entries.set(path, { path, kind: 'link', content: Buffer.from(link) })
      else if (type === '0' || type === '') entries.set(path, { path, kind: 'file', content })
      long = {}
    }
    offset += BLOCK + Math.ceil(size / BLOCK) * BLOCK
    if (offset === tar.length) break
  }
  return [...entries.values()]
}

function textOf(bytes: Buffer): string {
  const end = bytes.indexOf(0)
  return decodeText(end < 0 ? bytes : bytes.subarray(0, end))
}

/** A pax header has lines of `LENGTH KEY=VALUE`. */
function extendedNames(header: string): { path?: string; link?: string } {
  return { path: /^\d+ path=(.*)$/m.exec(header)?.[1], link: /^\d+ linkpath=(.*)$/m.exec(header)?.[1] }
}
