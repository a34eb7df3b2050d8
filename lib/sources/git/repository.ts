import { cached, unique } from '@/lib/common/collections'
import { decodeText } from '@/lib/common/text'
import type { FileTree } from '@/lib/terraform/file-tree'
import type { RefKind } from '@/lib/terraform/module/library'
import { ObjectTree } from '../object-tree'
import { GitObjects } from './objects'
import type { Ref } from './refs'
import { linesOf, runGitSync } from './run'

/** A git directory, and its refs at one moment. Another process may fetch into it while it is read. */
export interface GitSnapshot {
  gitDirectory: string
  refs: Ref[]
  /** Why the remote could not be asked, if the refs are from an earlier fetch. */
  staleBecause: string | null
  /** Has a cached clone checked before its next use. */
  reportDamage(): void
  /** For a local clone that leaves out refs of its remote: what kind it is, as in "a shallow clone". */
  mayLackRefs?: string
  /** It was cloned with `--filter`, so git left out some files or folders. */
  isPartial?: boolean
}

export interface Revision {
  kind: Exclude<RefKind, 'missing'>
  commit: string
  tree: string
  /** Set when the ref is a tag's name. */
  tag: string | null
}

const TAGS = 'refs/tags/'
const BRANCHES = 'refs/heads/'

/** Refs are looked up here and never handed to git, so none can become an option or a revision expression. */
export class GitRepository {
  /** Named without `refs/tags/`. */
  readonly tags: Ref[]
  private readonly refs: Map<string, Ref>
  private readonly objects: GitObjects
  private readonly trees = new Map<string, FileTree>()
  private readonly wholeTrees = new Map<string, boolean>()
  private history: string[] | undefined

  constructor(
    private readonly snapshot: GitSnapshot,
    onDamage: () => void = snapshot.reportDamage,
  ) {
    const { refs, gitDirectory } = snapshot
    this.refs = new Map(refs.map((ref) => [ref.name, ref]))
    this.tags = refs
      .filter(({ name }) => name.startsWith(TAGS))
      .map((ref) => ({ ...ref, name: ref.name.slice(TAGS.length) }))
    this.objects = new GitObjects(gitDirectory, onDamage)
  }

  /** Null stands for the default branch. */
  find(written: string | null): Revision | null {
    const ref = written ?? 'HEAD'
    const spellings = [ref, `refs/${ref}`, TAGS + ref, BRANCHES + ref, BRANCHES + ref.replace(/^origin\//, '')]
    const named = spellings.map((name) => this.refs.get(name)).find(Boolean)
    if (!named) return /^[\da-f]{4,64}$/i.test(ref) ? this.findCommit(ref.toLowerCase()) : null
    const { name, commit, tree } = named
    if (name.startsWith(TAGS)) return { kind: 'tag', commit, tree, tag: name.slice(TAGS.length) }
    return { kind: name === 'HEAD' ? 'default-branch' : 'branch', commit, tree, tag: null }
  }

  tree(id: string): FileTree {
    return cached(this.trees, id, () => new ObjectTree(this.objects, this.objects.root(id)))
  }

  /** False if a partial clone lacks some of the tree. Git would fetch that on demand, and is not allowed to here. */
  hasAllOf(tree: string): boolean {
    const { isPartial, gitDirectory } = this.snapshot
    if (!isPartial) return true
    return cached(this.wholeTrees, tree, () => {
      const args = [`--git-dir=${gitDirectory}`, 'rev-list', '--objects', '--missing=print', '--stdin']
      const objects = decodeText(runGitSync(args, `${tree}\n`))
      return objects !== '' && !/^\?/m.test(objects)
    })
  }

  /** Has all tags read in the same batches, for a reader that will go through them. */
  readTagsAhead(): void {
    for (const { tree } of this.tags) if (this.hasAllOf(tree)) this.objects.root(tree)
  }

  close(): void {
    this.trees.clear()
    this.objects.release()
  }

  /** Only history that a ref still leads to counts: a fresh clone would lack what was force-pushed away. */
  private findCommit(prefix: string): Revision | null {
    const tip = this.snapshot.refs.find(({ commit }) => commit === prefix)
    const matches = tip ? [`${tip.commit} ${tip.tree}`] : this.commits().filter((line) => line.startsWith(prefix))
    const [commit, tree] = matches.length === 1 ? (matches[0]?.split(' ') ?? []) : []
    return commit && tree ? { kind: 'commit', commit, tree, tag: null } : null
  }

  private commits(): string[] {
    if (this.history) return this.history
    const { gitDirectory, refs } = this.snapshot
    const tips = unique(refs.map(({ commit }) => `${commit}\n`)).join('')
    const output = runGitSync([`--git-dir=${gitDirectory}`, 'rev-list', '--format=%H %T', '--stdin'], tips)
    return (this.history = linesOf(decodeText(output)).filter((line) => !line.startsWith('commit ')))
  }
}
