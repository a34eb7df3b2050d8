import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { cached, unique } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import { decodeText } from '@/lib/common/text'
import type { FileTree } from '@/lib/terraform/file-tree'
import type { RefKind } from '@/lib/terraform/module/library'
import { ObjectTree } from '../object-tree'
import { GitObjects } from './objects'
import { readRefs, type Ref } from './refs'
import { linesOf, runGitSync } from './run'

/** A git directory, and its refs at one moment. Another process may fetch into it while it is read. */
export interface GitSnapshot {
  gitDirectory: string
  refs: Ref[]
  /** Why the remote could not be asked, if the refs are from an earlier fetch. */
  staleBecause: string | null
  /** Has a cached clone checked before its next use. */
  reportDamage(): void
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

  /** Has all tags read in the same batches, for a reader that will go through them. */
  readTagsAhead(): void {
    for (const { tree } of this.tags) this.objects.root(tree)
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

/** Reads a repository on this machine in place, bare or not, with or without `.git` at the end of its name. */
export async function snapshotOfFolder(path: string): Promise<GitSnapshot> {
  const plain = path.replace(/(\.git)?\/*$/, '')
  const gitDirectory = [path, `${plain}.git`, plain]
    .map((folder) => (existsSync(join(folder, '.git')) ? join(folder, '.git') : folder))
    .find((folder) => existsSync(folder.endsWith('/.git') ? folder : join(folder, 'HEAD')))
  if (!gitDirectory) throw new UserError(`there is no git repository at ${path}`)
  return { gitDirectory, refs: await readRefs(gitDirectory, 'HEAD'), staleBecause: null, reportDamage: () => {} }
}
