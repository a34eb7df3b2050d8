import { join } from 'node:path'
import pMap from 'p-map'
import * as z from 'zod'
import { cached } from '@/lib/common/collections'
import { redactUrls } from '@/lib/common/text'
import type { ModuleSettings } from '@/lib/config/config'
import type { ProviderRelease } from '@/lib/terraform/provider/address'
import { isPrerelease } from '@/lib/terraform/provider/constraint'
import { compareVersions, exactVersion, seriesOf } from '@/lib/terraform/version'
import { ModuleAccess } from '../modules/access'
import { RegistryCache } from './cache'
import { RegistryClient } from './client'

/** Scans come every few minutes, and providers are released weekly. */
const TRUSTED_MS = 60 * 60_000
const CONCURRENT_REQUESTS = 8
const releasesSchema = z.array(z.object({ version: z.string(), protocol: z.number().nullable() }))

/**
 * The newest patch of each minor, for each provider that its registry lists now or has listed before. A registry that
 * fails, or may not be asked, costs only a newer answer.
 * @param addresses as `HOST/NAMESPACE/NAME`
 */
export async function providerReleases(
  addresses: readonly string[],
  settings: ModuleSettings,
  cacheDirectory: string,
  env = process.env,
): Promise<Map<string, ProviderRelease[]>> {
  const cache = new RegistryCache(join(cacheDirectory, 'registry'))
  const access = new ModuleAccess(settings, [])
  const clients = new Map<string, RegistryClient>()
  const found = new Map<string, ProviderRelease[]>()

  async function ask(address: string): Promise<void> {
    const [host = '', ...path] = address.split('/')
    const override = Object.entries(settings.registries).find(([name]) => name.toLowerCase() === host)?.[1]
    const client = cached(clients, host, () => new RegistryClient({ host, override, isConfigured: false, access, env }))
    const key = `provider ${redactUrls(client.home.href)} ${path.join('/')}`
    const stored = cache.readJson(key, releasesSchema)
    if (stored) found.set(address, stored.value)
    if (settings.offline || (stored && stored.ageMs < TRUSTED_MS)) return
    const releases = newestOfEachMinor(await client.providerVersions(path.join('/')))
    if (releases.length === 0) return
    found.set(address, releases)
    cache.write(key, JSON.stringify(releases))
  }

  await pMap(addresses, (address) => ask(address).catch(() => {}), { concurrency: CONCURRENT_REQUESTS })
  return found
}

function newestOfEachMinor(listed: { version: string; protocols?: string[] | null }[]): ProviderRelease[] {
  const releases = listed.flatMap(({ version: written, protocols }): ProviderRelease[] => {
    const version = exactVersion(written)
    const majors = protocols?.map((protocol) => parseInt(protocol)).filter(Number.isInteger) ?? []
    return version && !isPrerelease(version)
      ? [{ version, protocol: majors.length > 0 ? Math.min(...majors) : null }]
      : []
  })
  releases.sort((a, b) => compareVersions(a.version, b.version))
  return [...new Map(releases.map((release) => [seriesOf(release.version), release])).values()]
}
