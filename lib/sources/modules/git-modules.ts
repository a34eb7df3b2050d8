import { cached, uniqueBy } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import type { GitSource } from '@/lib/terraform/module-source'
import type { GitCache } from '../git/cache'
import { snapshotOfFolder } from '../git/local-clone'
import type { GitSnapshot } from '../git/repository'
import type { Location, ModuleAccess } from './access'
import { GitModule } from './git-module'

/** Opens each git repo once in a scan, whether code names it or a registry points to it. */
export class GitModules {
  private readonly attempts = new Map<string, Promise<GitModule>>()
  private readonly opened: GitModule[] = []

  constructor(
    private readonly access: ModuleAccess,
    private readonly cache: GitCache,
    private readonly offline: boolean,
  ) {}

  /** Tries the spellings of one repo in turn, since the user may have a key for ssh and no token for https. */
  async open(spellings: GitSource[]): Promise<GitModule> {
    const failures: unknown[] = []
    const candidates = uniqueBy(spellings, ({ url, cloneUrl }) => `${url} ${cloneUrl}`).flatMap((source) => {
      try {
        const isMirrored = this.access.mirrored([source.url, source.cloneUrl]) !== null
        return [{ id: source.repo, isMirrored, location: this.access.locate(source) }]
      } catch (error) {
        failures.push(error)
        return []
      }
    })
    let stale: GitModule | undefined
    for (const { id, location } of candidates.sort((a, b) => Number(b.isMirrored) - Number(a.isMirrored))) {
      try {
        const repository = await cached(this.attempts, JSON.stringify([id, location]), () => this.read(id, location))
        if (!repository.staleBecause) return repository
        stale ??= repository
      } catch (error) {
        failures.push(error)
      }
    }
    if (stale) return stale
    throw failures[0]
  }

  close(): void {
    for (const repository of this.opened) repository.close()
  }

  private async read(id: string, location: Location): Promise<GitModule> {
    const snapshot = await this.snapshot(location)
    if (snapshot.refs.length === 0) throw new UserError('it is empty, with no branch and no tag')
    const repository = new GitModule(id, snapshot)
    this.opened.push(repository)
    return repository
  }

  private async snapshot(location: Location): Promise<GitSnapshot> {
    if (location.kind === 'folder') return snapshotOfFolder(location.path)
    const snapshot = await (this.offline ? this.cache.cached(location.url) : this.cache.fetch(location.url))
    if (!snapshot) throw new UserError('the scan is offline, and has neither a mirror nor a cached copy of it')
    return snapshot
  }
}
