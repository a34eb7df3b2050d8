import { cached } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import { baseName, childPath, type FileContent, type FileTree, parentPath, ROOT } from '@/lib/terraform/file-tree'
import { FILE_PROBLEMS } from './file-problems'

export interface TreeObject {
  kind: 'file' | 'link' | 'directory'
  /** For a file, equal for equal content. */
  id: string
}

export interface ObjectReader<Item extends TreeObject> {
  children(directory: Item): ReadonlyMap<string, Item>
  /** A link's content is its target. */
  content(file: Item): FileContent
}

/** `parent` is the folder that really holds the item, which is where `..` leads after a link. */
type Place<Item> = { item: Item; path: string; parent: Place<Item> | null; problem?: undefined }
type Found<Item> = Place<Item> | { item?: undefined; problem: string } | null

interface Listing {
  files: string[]
  directories: string[]
  linkedDirectories: string[]
  fingerprint?: string
}

/** As on Linux. */
const MAX_LINKS = 40

/** A tree of immutable objects: a git revision or an unpacked archive. */
export class ObjectTree<Item extends TreeObject> implements FileTree {
  private readonly found = new Map<string, Found<Item>>()
  private readonly listings = new Map<string, Listing>()

  constructor(
    private readonly reader: ObjectReader<Item>,
    root: Item,
  ) {
    this.found.set(ROOT, { item: root, path: ROOT, parent: null })
  }

  files(directory: string): readonly string[] {
    return this.listing(directory).files
  }

  directories(directory: string): readonly string[] {
    return this.listing(directory).directories
  }

  linkedDirectories(directory: string): readonly string[] {
    return this.listing(directory).linkedDirectories
  }

  kind(path: string): 'file' | 'directory' | null {
    const found = this.find(path)
    return found && (found.item?.kind === 'directory' ? 'directory' : 'file')
  }

  read(path: string): FileContent {
    const found = this.find(path)
    if (found?.item?.kind === 'file') return this.reader.content(found.item)
    return { problem: found?.problem ?? FILE_PROBLEMS.missing }
  }

  contentId(path: string): string {
    const found = this.find(path)
    return found?.item?.id ?? found?.problem ?? ''
  }

  /** Not the folder's own id: that changes with its subfolders, and stays when a link's target changes. */
  fingerprint(directory: string): string {
    const listing = this.listing(directory)
    const stamp = (name: string): string => `${name}\0${this.contentId(childPath(directory, name))}`
    return (listing.fingerprint ??= digest([...listing.files.map(stamp), ...listing.linkedDirectories].join('\0')))
  }

  realPath(path: string): string {
    const found = this.find(path)
    return found && 'path' in found ? found.path : path
  }

  private listing(directory: string): Listing {
    return cached(this.listings, directory, () => {
      const listing: Listing = { files: [], directories: [], linkedDirectories: [] }
      const folder = this.find(directory)?.item
      for (const [name, { kind }] of folder?.kind === 'directory' ? this.reader.children(folder) : []) {
        if (kind === 'directory') listing.directories.push(name)
        else if (kind === 'file' || this.kind(childPath(directory, name)) === 'file') listing.files.push(name)
        else listing.linkedDirectories.push(name)
      }
      listing.files.sort()
      listing.directories.sort()
      return listing
    })
  }

  private find(path: string): Found<Item> {
    return cached(this.found, path, () => {
      const folder = this.find(parentPath(path))
      return folder && 'parent' in folder ? this.step(folder, baseName(path), { links: 0 }) : null
    })
  }

  private step(folder: Place<Item>, name: string, followed: { links: number }): Found<Item> {
    const item = folder.item.kind === 'directory' ? this.reader.children(folder.item).get(name) : undefined
    if (!item) return null
    return item.kind === 'link'
      ? this.follow(folder, item, followed)
      : { item, path: childPath(folder.path, name), parent: folder }
  }

  private follow(folder: Place<Item>, link: Item, followed: { links: number }): Found<Item> {
    if (++followed.links > MAX_LINKS) return { problem: FILE_PROBLEMS.dangling }
    const { text: target, problem } = this.reader.content(link)
    if (target === undefined) return { problem }
    if (target.startsWith('/')) return { problem: FILE_PROBLEMS.leaves }
    let place = folder
    for (const name of target.split('/').filter((part) => part !== '' && part !== '.')) {
      const next = name === '..' ? place.parent : this.step(place, name, followed)
      if (!next) return { problem: name === '..' ? FILE_PROBLEMS.leaves : FILE_PROBLEMS.dangling }
      if (!('parent' in next)) return next
      place = next
    }
    return place
  }
}

/** Git and archives can hold names that no checkout would have. */
export function isOrdinaryName(name: string): boolean {
  return !['', '.', '..', '.git'].includes(name) && !name.includes('/')
}
