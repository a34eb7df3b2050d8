import type { StackFacts } from '@/lib/analysis'
import { append, cached, unique } from '@/lib/common/collections'
import type { Place, StackCode } from '@/lib/fleet/model'
import { ancestry, type FileTree, parentPath } from '@/lib/terraform/file-tree'
import { type DirectoryPins, readPinFiles } from '@/lib/terraform/pins/pin-files'
import { SourceFile } from './source-file'
import { refuse } from './unsafe-edit'

export interface RepoFiles {
  tree: FileTree
  /** The scanned folder's path under the git top level; '' at the top. */
  prefix: string
}

/** The folder whose pin files a stack has for its own. A generated unit's folder is not in the repo. */
export function homeOf({ path, declaredAt }: StackCode): string {
  return declaredAt ? parentPath(declaredAt.file) : path
}

/** One live repo: its files, and which of its stacks an edit of each would reach. */
export class Checkout {
  readonly tree: FileTree
  readonly prefix: string
  private readonly files = new Map<string, SourceFile>()
  private readonly pins = new Map<string, DirectoryPins>()
  private readonly stacksByAncestor = new Map<string, StackFacts[]>()
  private readonly stacksByPlace = new Map<string, StackFacts[]>()

  constructor({ tree, prefix }: RepoFiles, stackFacts: readonly StackFacts[]) {
    this.tree = tree
    this.prefix = prefix
    for (const facts of stackFacts) {
      const { code } = facts.stack
      if (!code) continue
      for (const folder of ancestry(homeOf(code))) append(this.stacksByAncestor, folder, facts)
      for (const key of unique(placesOf(facts).map((place) => this.keyOf(place))))
        append(this.stacksByPlace, key, facts)
    }
  }

  /** The file that a path leads to, through any links. */
  open(path: string): SourceFile {
    const real = this.realPath(path)
    return cached(this.files, real, () => {
      if (this.tree.kind(real) === null) return new SourceFile(real, null)
      const content = this.tree.read(real)
      if (content.text === undefined) return refuse(`\`${path}\` cannot be edited: ${content.problem}.`)
      // Decoding has replaced its other bytes, so a diff would not match them.
      if (content.text.includes('\uFFFD')) refuse(`\`${path}\` is not UTF-8 text. Save it as UTF-8.`)
      return new SourceFile(real, content)
    })
  }

  realPath(path: string): string {
    return this.tree.realPath?.(path) ?? path
  }

  pinsIn(folder: string): DirectoryPins {
    return cached(this.pins, folder, () => readPinFiles(this.tree, folder))
  }

  /** The stacks in a folder and in all those below it. */
  stacksUnder(folder: string): readonly StackFacts[] {
    return this.stacksByAncestor.get(folder) ?? []
  }

  /** The stacks that take a pin, a constraint or a module source from this line. */
  stacksUsing(place: Place): readonly StackFacts[] {
    return this.stacksByPlace.get(this.keyOf(place)) ?? []
  }

  keyOf({ file, line }: Place): string {
    return `${this.realPath(file)}:${line}`
  }
}

function placesOf({ stack, code }: StackFacts): Place[] {
  const { pin, pinConflicts = [], unitConstraint } = stack.code ?? {}
  return [
    ...[pin, ...pinConflicts].flatMap((one) => (one && !one.module ? one : [])),
    ...(unitConstraint ? [unitConstraint] : []),
    ...(code?.all('constraints') ?? []).flatMap(({ evidence }) => (evidence.module ? [] : evidence)),
    ...(code?.uses ?? []).map(({ evidence }) => evidence),
  ]
}
