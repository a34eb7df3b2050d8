import { join, resolve } from 'node:path'
import pLimit from 'p-limit'
import { cached, compareText, groupBy } from '@/lib/common/collections'
import { isGitUrl, type ModuleSettings } from '@/lib/config/config'
import type { ModuleLibrary, ModuleRepository, ModuleResolution, ModuleTag } from '@/lib/terraform/module/library'
import {
  identifyGitRepo,
  parseModuleSource,
  type RegistrySource,
  type RemoteSource,
} from '@/lib/terraform/module-source'
import type { GitCache } from '../git/cache'
import { shownUrl } from '../git/url'
import { RegistryCache } from '../registry/cache'
import { RegistryClient } from '../registry/client'
import { RegistryPackages } from '../registry/packages'
import { causeOf } from '../system-errors'
import { ModuleAccess } from './access'
import type { GitModule } from './git-module'
import { GitModules } from './git-modules'
import { RegistryModule } from './registry-module'

export interface CatalogueOptions {
  settings: ModuleSettings
  liveHosts: string[]
  cache: GitCache
  /** Registry downloads go into a folder below this one. */
  cacheDirectory: string
  /** Where registry tokens are looked for. */
  env?: NodeJS.ProcessEnv
}

interface EarlierReading extends Pick<ModuleRepository, 'id' | 'kind'> {
  tags: readonly { name: string; outlines: Record<string, string> }[]
}

const CONCURRENT_FETCHES = 8
const PENDING: ModuleResolution = { kind: 'pending' }

/** The module repos of one scan. Each is fetched once, and a failure is not tried again. */
export class ModuleCatalogue implements ModuleLibrary {
  private readonly access: ModuleAccess
  private readonly gitModules: GitModules
  private readonly registryCache: RegistryCache
  private readonly configured: Map<string, RemoteSource>
  private readonly limit = pLimit(CONCURRENT_FETCHES)
  private readonly clients = new Map<string, RegistryClient>()
  private readonly read = new Map<string, GitModule | RegistryModule>()
  /** By spelling, since another spelling of a repo may still work. */
  private readonly failures = new Map<string, string>()
  private readonly failuresByRepo = new Map<string, string>()
  private readonly resolutions = new Map<string, ModuleResolution>()
  private readonly pending = new Map<string, RemoteSource>()
  private lastFetch: Promise<unknown> = Promise.resolve()

  constructor(private readonly options: CatalogueOptions) {
    const { settings, liveHosts, cache, cacheDirectory } = options
    this.access = new ModuleAccess(settings, liveHosts)
    this.gitModules = new GitModules(this.access, cache, settings.offline)
    this.registryCache = new RegistryCache(join(cacheDirectory, 'registry'))
    this.configured = new Map(settings.repos.map((written) => [written, configuredSource(written)]))
    for (const source of this.configured.values()) if (source.kind === 'git') this.access.trust(source)
  }

  resolve(source: RemoteSource): ModuleResolution {
    const key = `${spellingOf(source)}\n${source.ref}\n${source.subdir}`
    const known = this.resolutions.get(key)
    if (known) return known
    const repository = this.read.get(identityOf(source))
    const failure = repository ? undefined : this.failures.get(spellingOf(source))
    if (failure) return { kind: 'unavailable', reason: `${shownUrl(source.repo)} was not fetched: ${failure}` }
    const resolution = repository?.resolve(source) ?? PENDING
    if (resolution.kind === 'pending') this.pending.set(key, source)
    else this.resolutions.set(key, resolution)
    return resolution
  }

  /** Fetches what `resolve` found pending. False when nothing was. */
  async fetchPending(): Promise<boolean> {
    const sources = [...this.pending.values()]
    if (sources.length === 0) return false
    await this.fetch(sources)
    const wanted = sources.flatMap((source) => {
      const repository = this.read.get(identityOf(source))
      const tag = repository?.kind === 'registry' && repository.select(source.ref)
      return repository && tag ? [this.download(repository, [tag])] : []
    })
    await Promise.all(wanted)
    // They are removed only now, so that a caller that comes during the fetch waits for them too.
    const fetched = new Set(sources)
    for (const [key, source] of this.pending) if (fetched.has(source)) this.pending.delete(key)
    return true
  }

  /** Fetches the repos that the settings name, and returns the failures. */
  async addConfigured(): Promise<{ id: string; source: string; reason: string }[]> {
    await this.fetch([...this.configured.values()])
    return [...this.configured].flatMap(([written, source]) => {
      const reason = !this.read.has(identityOf(source)) && this.failures.get(spellingOf(source))
      return reason ? [{ id: source.repo, source: shownUrl(written), reason }] : []
    })
  }

  /** Why a repo that an earlier scan read cannot be read now. Null if it can, or if nothing has asked for it. */
  whyUnreadable({ id, kind, tags }: EarlierReading): string | null {
    const identity = identityOf({ kind, repo: id })
    const repository = this.read.get(identity)
    if (!repository) return this.failuresByRepo.get(identity) ?? null
    if (repository.staleBecause || repository.kind === 'git') return repository.staleBecause
    const downloaded = tags.filter(({ outlines }) => Object.keys(outlines).length > 0)
    return downloaded.map(({ name }) => repository.whyNotDownloaded(name)).find(Boolean) ?? null
  }

  /** Leaves out git repos that only hold a registry module's files. */
  repositories(): ModuleRepository[] {
    return [...this.read.values()].sort((a, b) => compareText(a.id, b.id))
  }

  /** Those that `addConfigured` has read. */
  configuredRepositories(): ModuleRepository[] {
    return [...new Set([...this.configured.values()].flatMap((source) => this.read.get(identityOf(source)) ?? []))]
  }

  /** Makes registry versions ready for `open`, which gives null for one that failed. Git needs nothing. */
  async download(repository: ModuleRepository, tags: readonly ModuleTag[]): Promise<void> {
    if (repository instanceof RegistryModule)
      await Promise.all(tags.map((tag) => this.limit(() => repository.download(tag))))
  }

  close(): void {
    this.gitModules.close()
  }

  /** One fetch round at a time, so that two callers never create two objects for one repo. */
  private fetch(sources: RemoteSource[]): Promise<unknown> {
    return (this.lastFetch = this.lastFetch.then(() => {
      const untried = sources.filter(
        (source) => !this.read.has(identityOf(source)) && !this.failures.has(spellingOf(source)),
      )
      const repos = [...groupBy(untried, identityOf)]
      return Promise.all(
        repos.map(([identity, spellings]) => this.limit(() => this.fetchRepository(identity, spellings))),
      )
    }))
  }

  private async fetchRepository(identity: string, spellings: RemoteSource[]): Promise<void> {
    try {
      const inRegistry = spellings.find((source) => source.kind === 'registry')
      const inGit = spellings.filter((source) => source.kind === 'git')
      this.read.set(identity, await (inRegistry ? this.openRegistryModule(inRegistry) : this.gitModules.open(inGit)))
    } catch (error) {
      this.failuresByRepo.set(identity, causeOf(error))
      for (const source of spellings) this.failures.set(spellingOf(source), causeOf(error))
    }
  }

  private async openRegistryModule({ host, module, repo }: RegistrySource): Promise<RegistryModule> {
    const { access, gitModules, registryCache: cache } = this
    const { settings, env = process.env } = this.options
    const client = cached(this.clients, host, () => {
      const override = Object.entries(settings.registries).find(([name]) => name.toLowerCase() === host)?.[1]
      const isConfigured = [...this.configured.values()].some(
        (source) => source.kind === 'registry' && source.host === host,
      )
      return new RegistryClient({ host, override, isConfigured, access, env })
    })
    const origin = new RegistryPackages(module, { client, cache, gitModules, access, offline: settings.offline })
    const { versions, staleBecause } = await origin.versions()
    return new RegistryModule(repo, versions, staleBecause, origin)
  }
}

function identityOf({ kind, repo }: Pick<RemoteSource, 'kind' | 'repo'>): string {
  return `${kind} ${repo}`
}

function spellingOf(source: RemoteSource): string {
  return source.kind === 'git' ? `${source.url}\n${source.cloneUrl}` : source.repo
}

/** In the settings, any URL is a git URL, and whatever is neither that nor a registry address is a folder. */
function configuredSource(written: string): RemoteSource {
  const isUrl = isGitUrl(written) && !written.startsWith('tfr://')
  const source = parseModuleSource(isUrl ? `git::${written}` : written)
  if (source.kind === 'git' || source.kind === 'registry') return source
  const path = isUrl ? shownUrl(written) : resolve(written)
  return { kind: 'git', url: path, cloneUrl: path, subdir: null, ref: null, ...identifyGitRepo(path) }
}
