import { cached, groupBy } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import { baseName, ROOT } from '@/lib/terraform/file-tree'
import type { ModulePackage, ModuleRepository, ModuleResolution, ModuleTag } from '@/lib/terraform/module/library'
import type { SourceParts } from '@/lib/terraform/module-source'
import { parseTagName, sortTags } from '@/lib/terraform/tags'
import { GitRepository, type GitSnapshot } from '../git/repository'

export class GitModule implements ModuleRepository {
  readonly kind = 'git'
  readonly tags: readonly ModuleTag[]
  readonly fingerprint: string
  readonly staleBecause: string | null
  readonly mayLackTags: boolean
  private readonly git: GitRepository
  private readonly tagsByCommit: Map<string | null, ModuleTag[]>
  private readonly packages = new Map<string, ModulePackage>()

  constructor(
    readonly id: string,
    private readonly snapshot: GitSnapshot,
  ) {
    this.git = new GitRepository(snapshot)
    this.git.readTagsAhead()
    this.staleBecause = snapshot.staleBecause
    this.tags = sortTags(this.git.tags.map(({ name, commit, date }) => ({ name, commit, date })))
    this.tagsByCommit = groupBy(this.tags, ({ commit }) => commit)
    this.mayLackTags = snapshot.mayLackRefs !== undefined
    // Filling a clone in changes what can be read, although no tag changes.
    const lines = this.git.tags.map(
      ({ name, commit, tree }) => `${name} ${commit}${this.git.hasAllOf(tree) ? '' : ' partly'}`,
    )
    this.fingerprint = digest([...lines, snapshot.mayLackRefs ?? []].flat().join('\n'))
  }

  open({ name }: ModuleTag): ModulePackage | null {
    const revision = this.git.find(`refs/tags/${name}`)
    return revision && this.git.hasAllOf(revision.tree) ? this.packageOf(revision.tree) : null
  }

  resolve({ ref, subdir }: SourceParts): Exclude<ModuleResolution, { kind: 'pending' }> {
    const revision = this.git.find(ref)
    if (!revision) {
      const lacks = ref === null ? 'no default branch' : `no tag, branch or commit "${ref}"`
      const { mayLackRefs } = this.snapshot
      // The remote may well have it, so the ref is not reported as missing.
      if (mayLackRefs)
        return { kind: 'unavailable', reason: `the local clone of ${this.id} is ${mayLackRefs}, and has ${lacks}` }
      const reason = this.staleBecause
        ? `${this.id} could not be fetched (${this.staleBecause}), and its cached copy has ${lacks}`
        : `${this.id} has ${lacks}`
      return { kind: 'unavailable', reason, repository: this }
    }
    if (!this.git.hasAllOf(revision.tree)) {
      const reason = `the local clone of ${this.id} is a partial clone, made with --filter, and lacks the files of "${ref ?? 'HEAD'}"`
      return { kind: 'unavailable', reason }
    }
    const tag = revision.kind === 'commit' ? this.bestTag(revision.commit, subdir) : revision.tag
    return { kind: 'found', repository: this, package: this.packageOf(revision.tree), refKind: revision.kind, tag }
  }

  close(): void {
    this.git.close()
  }

  /** Of several tags on a commit: a version, of the module's own series, that is a release, and then the highest. */
  private bestTag(commit: string, subdir: string | null): string | null {
    const rank = ({ name }: ModuleTag): number => {
      const { prefix, version, prerelease } = parseTagName(name)
      if (!version) return 0
      const isOwnSeries = subdir !== null && baseName(prefix.slice(0, -1)) === baseName(subdir)
      const seriesRank = isOwnSeries ? 4 : prefix === '' ? 2 : 0
      return 1 + seriesRank + Number(!prerelease)
    }
    const ranked = this.tagsByCommit.get(commit)?.toSorted((a, b) => rank(a) - rank(b))
    return ranked?.at(-1)?.name ?? null
  }

  private packageOf(tree: string): ModulePackage {
    return cached(this.packages, tree, () => ({ key: tree, tree: this.git.tree(tree), root: ROOT }))
  }
}
