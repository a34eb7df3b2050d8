import { append, unique } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import { ancestry, childPath, type FileContent, type FileTree, parentPath, ROOT } from '@/lib/terraform/file-tree'
import type { Differences } from './git/base-revision'

/** Links to folders can lead through each other, and in circles. */
const MAX_LINK_ROUNDS = 4

/**
 * A working tree with its changes undone. What differs comes from the commit, and all else from the disk, so files
 * that git ignores and submodules are in both revisions, and an unchanged folder has the same fingerprint in both.
 */
export class BaseTree implements FileTree {
  /** The files, links and submodules that differ. */
  readonly changed: ReadonlySet<string>
  /** Each path at which something changed can be reached, with the changed path itself. */
  private readonly sources = new Map<string, string>()
  private readonly byFolder = new Map<string, string[]>()
  /** The folders that have a change somewhere below them. */
  private readonly above = new Set<string>()

  constructor(
    private readonly working: FileTree,
    private readonly committed: FileTree,
    { candidates, links }: Differences,
  ) {
    this.changed = new Set(candidates.filter((path) => this.differs(path)))
    for (const path of this.changed) this.add(path, path)
    if (this.changed.size > 0) this.addLinks(links)
  }

  /** The changed path that a reading of this one meets, if any. */
  changeAt(path: string): string | undefined {
    const source = this.sources.get(path)
    if (source !== undefined || path === ROOT) return source
    return this.changeAt(parentPath(path))
  }

  /** The changed paths that a reading of the files directly in a folder meets. */
  changesIn(directory: string): readonly string[] {
    const whole = this.changeAt(directory)
    return whole === undefined ? (this.byFolder.get(directory) ?? []) : [whole]
  }

  files(directory: string): readonly string[] {
    if (this.changesIn(directory).length === 0) return this.working.files(directory)
    return this.merged(directory, 'files', (path) => this.changeAt(path) !== undefined)
  }

  directories(directory: string): readonly string[] {
    if (!this.isCommitted(directory)) return this.working.directories(directory)
    return this.merged(directory, 'directories', (path) => this.isCommitted(path))
  }

  linkedDirectories(directory: string): readonly string[] {
    return unique([this.working, this.committed].flatMap((tree) => tree.linkedDirectories?.(directory) ?? [])).filter(
      (name) => this.kind(childPath(directory, name)) === 'directory',
    )
  }

  kind(path: string): ReturnType<FileTree['kind']> {
    return (path !== ROOT && this.isCommitted(path) ? this.committed : this.working).kind(path)
  }

  read(path: string): FileContent {
    return this.holderOf(path).read(path)
  }

  realPath(path: string): string {
    return this.holderOf(path).realPath?.(path) ?? path
  }

  fingerprint(directory: string): string {
    const own = this.working.fingerprint(directory)
    return this.changesIn(directory).length === 0 ? own : digest(`${own} ${this.committed.fingerprint(directory)}`)
  }

  private holderOf(path: string): FileTree {
    return this.changeAt(path) === undefined ? this.working : this.committed
  }

  /** Whether the commit decides if the path exists. */
  private isCommitted(path: string): boolean {
    return this.above.has(path) || this.changeAt(path) !== undefined
  }

  private merged(directory: string, list: 'files' | 'directories', isFromCommit: (path: string) => boolean): string[] {
    return unique([
      ...this.working[list](directory).filter((name) => !isFromCommit(childPath(directory, name))),
      ...this.committed[list](directory).filter((name) => isFromCommit(childPath(directory, name))),
    ]).sort()
  }

  /** Git lists a file whose time has changed, whatever it holds. A checkout may also have changed its line ends. */
  private differs(path: string): boolean {
    const { working, committed } = this
    const kind = committed.kind(path)
    if (kind !== working.kind(path) || committed.realPath?.(path) !== working.realPath?.(path)) return true
    const contentIn = (tree: FileTree): string => {
      const { text, hasBom, problem } = { hasBom: false, ...tree.read(path) }
      return text === undefined ? problem : `${hasBom} ${text.replaceAll('\r\n', '\n')}`
    }
    return kind === 'file' && contentIn(committed) !== contentIn(working)
  }

  private add(path: string, source: string): void {
    if (this.sources.has(path)) return
    this.sources.set(path, source)
    append(this.byFolder, parentPath(path), source)
    for (const folder of ancestry(parentPath(path))) this.above.add(folder)
  }

  /** A link that has not changed itself shows the changes of what it leads to. */
  private addLinks(links: readonly string[]): void {
    const byTarget = new Map<string, string[]>()
    for (const link of links) {
      const target = this.committed.realPath?.(link) ?? link
      if (target !== this.working.realPath?.(link)) this.add(link, this.changeAt(target) ?? link)
      else if (target !== link) append(byTarget, target, link)
    }
    let reached = [...this.sources]
    for (let round = 0; round < MAX_LINK_ROUNDS && reached.length > 0; round++) {
      reached = reached
        .flatMap(([path, source]) =>
          ancestry(path).flatMap((target) => {
            const rest = target === ROOT ? `/${path}` : path.slice(target.length)
            return (byTarget.get(target) ?? []).map((link): [string, string] => [link + rest, source])
          }),
        )
        .filter(([path]) => !this.sources.has(path))
      for (const [path, source] of reached) this.add(path, source)
    }
  }
}
