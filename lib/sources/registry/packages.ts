import { hash } from 'node:crypto'
import * as z from 'zod'
import { UserError } from '@/lib/common/errors'
import { redactUrls } from '@/lib/common/text'
import { childPath, type FileTree, resolvePath, ROOT } from '@/lib/terraform/file-tree'
import type { ModulePackage } from '@/lib/terraform/module/library'
import { type GitSource, parseModuleSource } from '@/lib/terraform/module-source'
import type { ModuleAccess } from '../modules/access'
import type { GitModules } from '../modules/git-modules'
import { causeOf } from '../system-errors'
import { archiveTree } from './archive'
import type { RegistryCache } from './cache'
import type { RegistryClient } from './client'
import { webUrl } from './http'

/** A version should never change, but private registries let it be published again. */
const TRUSTED_MS = 24 * 60 * 60_000
const OFFLINE = 'the scan is offline, and has no cached copy of it'

/** What is kept of a download's location: never a credential or a signature. */
const originSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('git'), url: z.string(), ref: z.string().nullable(), subdir: z.string().nullable() }),
  z.object({ kind: z.literal('archive'), sha256: z.string(), subdir: z.string().nullable() }),
])
type Origin = z.output<typeof originSchema>

export interface RegistryContext {
  client: RegistryClient
  cache: RegistryCache
  gitModules: GitModules
  access: ModuleAccess
  offline: boolean
}

/** Gets the versions of one registry module, and their files, from the registry or from the cache. */
export class RegistryPackages {
  private readonly key: string

  constructor(
    private readonly module: string,
    private readonly context: RegistryContext,
  ) {
    this.key = `${redactUrls(context.client.home.href)} ${module.toLowerCase()}`
  }

  async versions(): Promise<{ versions: string[]; staleBecause: string | null }> {
    const { client, cache, offline } = this.context
    client.checkAllowed()
    try {
      if (offline) throw new UserError(OFFLINE)
      const versions = await client.versions(this.module)
      cache.write(this.key, JSON.stringify(versions))
      return { versions, staleBecause: null }
    } catch (error) {
      const stored = cache.readJson(this.key, z.array(z.string()))
      if (!stored) throw error
      return { versions: stored.value, staleBecause: offline ? null : causeOf(error) }
    }
  }

  /** @param outage why the registry is not worth asking, if it is not */
  async download(version: string, outage: string | null): Promise<ModulePackage> {
    const { cache, offline } = this.context
    const key = `${this.key} ${version}`
    const stored = cache.readJson(key, originSchema)
    const reason = offline ? OFFLINE : outage
    if (stored && (reason || stored.ageMs < TRUSTED_MS)) {
      try {
        return await this.reopen(stored.value)
      } catch (error) {
        if (reason) throw error
      }
    }
    if (reason) throw new UserError(reason)
    const { origin, modulePackage } = await this.fetch(await this.context.client.location(this.module, version))
    cache.write(key, JSON.stringify(origin))
    return modulePackage
  }

  private async fetch(location: string): Promise<{ origin: Origin; modulePackage: ModulePackage }> {
    const { client, cache, access } = this.context
    const source = parseModuleSource(location.replace(/^https?::/, ''))
    const { subdir, ref } = source
    if (source.kind === 'git') {
      const modulePackage = await this.openGit(source)
      return { origin: { kind: 'git', url: redactUrls(source.cloneUrl), ref, subdir }, modulePackage }
    }
    if (!/^https?:\/\//.test(source.url))
      throw new UserError('the registry keeps it neither in git nor in a web archive')
    const mirror = access.mirrored([source.url])
    const isMirror = mirror?.kind === 'remote'
    const archive = await client.archive(webUrl((isMirror ? mirror.url : source.url) + queryOf(location)), isMirror)
    const sha256 = hash('sha256', archive)
    const modulePackage = withRoot(sha256, await archiveTree(archive), subdir)
    cache.write(sha256, archive)
    return { origin: { kind: 'archive', sha256, subdir }, modulePackage }
  }

  private async reopen(origin: Origin): Promise<ModulePackage> {
    if (origin.kind === 'git') {
      const source = parseModuleSource(`git::${origin.url}`)
      if (source.kind === 'git') return this.openGit({ ...source, ref: origin.ref, subdir: origin.subdir })
    } else {
      const archive = this.context.cache.read(origin.sha256)?.value
      if (archive && hash('sha256', archive) === origin.sha256)
        return withRoot(origin.sha256, await archiveTree(archive), origin.subdir)
    }
    throw new UserError('its cached copy is damaged')
  }

  private async openGit(source: GitSource): Promise<ModulePackage> {
    const resolution = (await this.context.gitModules.open([source])).resolve(source)
    if (resolution.kind !== 'found') throw new UserError(resolution.reason)
    return withRoot(resolution.package.key, resolution.package.tree, source.subdir)
  }
}

/** Leaves a signed query as it was written, but for `archive`, which is meant for the downloader. */
function queryOf(location: string): string {
  const parameters = location.split(/\?(.*)/s)[1]?.split('&') ?? []
  const kept = parameters.filter((parameter) => !parameter.startsWith('archive='))
  return kept.length > 0 ? `?${kept.join('&')}` : ''
}

/** `*` stands for the one folder that an archive wraps its files in. */
function withRoot(key: string, tree: FileTree, subdir: string | null): ModulePackage {
  let root = ROOT
  for (const name of resolvePath(ROOT, subdir ?? ROOT)?.split('/') ?? ['..']) {
    if (name === ROOT) continue
    const [only, another] = name === '*' ? tree.directories(root) : [name]
    if (!only || another || tree.kind(childPath(root, only)) !== 'directory')
      throw new UserError('its download lacks the folder that the registry names')
    root = childPath(root, only)
  }
  return { key: root === ROOT ? key : `${key}/${root}`, tree, root }
}
