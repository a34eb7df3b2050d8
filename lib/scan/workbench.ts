import { join } from 'node:path'
import { cached } from '@/lib/common/collections'
import type { Config, RepoSource } from '@/lib/config/config'
import { ModuleReader } from '@/lib/fleet/module-reader'
import { GitCache } from '@/lib/sources/git/cache'
import { type LiveRepo, openLiveRepo } from '@/lib/sources/live-repo'
import { ModuleCatalogue } from '@/lib/sources/modules/catalogue'
import { identifyGitRepo } from '@/lib/terraform/module-source'

/** The open repos and parsed modules that one process shares within one scan. */
export class Workbench {
  readonly reader: ModuleReader

  private constructor(
    readonly git: GitCache,
    readonly catalogue: ModuleCatalogue,
    private readonly opened: Map<RepoSource, Promise<LiveRepo>>,
  ) {
    this.reader = new ModuleReader(catalogue)
  }

  static async open(config: Pick<Config, 'repos' | 'modules'>, cacheDirectory: string): Promise<Workbench> {
    const git = new GitCache(join(cacheDirectory, 'git'))
    const opened = new Map<RepoSource, Promise<LiveRepo>>()
    const urls = config.repos.map(async (source) => {
      if (source.kind === 'git') return source.source
      // A folder that cannot be opened fails when its own turn comes.
      return (await cached(opened, source, () => openLiveRepo(source, git)).catch(() => null))?.remoteUrl
    })
    const liveHosts = (await Promise.all(urls)).flatMap((url) => (url && identifyGitRepo(url).host) || [])
    return new Workbench(
      git,
      new ModuleCatalogue({ settings: config.modules, liveHosts, cache: git, cacheDirectory }),
      opened,
    )
  }

  openRepo(source: RepoSource): Promise<LiveRepo> {
    return cached(this.opened, source, () => openLiveRepo(source, this.git))
  }

  /** Fetches what the readers have asked for. False when they asked for nothing. */
  async fetchWanted(): Promise<boolean> {
    const fetched = await this.catalogue.fetchPending()
    const downloaded = await this.reader.downloads.settle((repository, tags) =>
      this.catalogue.download(repository, tags),
    )
    if (fetched || downloaded) this.reader.forgetPending()
    return fetched || downloaded
  }

  async close(): Promise<void> {
    for (const result of await Promise.allSettled(this.opened.values()))
      if (result.status === 'fulfilled') result.value.close()
    this.catalogue.close()
  }
}
