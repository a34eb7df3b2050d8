import { UserError } from '@/lib/common/errors'
import { redactUrls } from '@/lib/common/text'
import type { ModuleSettings } from '@/lib/config/config'
import { matchesAny } from '@/lib/config/globs'
import { type GitSource, PUBLIC_REGISTRY } from '@/lib/terraform/module-source'
import { withoutLogin } from '@/lib/terraform/source-location'
import { climbs, localPathOf, parseRemote, requireRemote } from '../git/url'

export type Location = { kind: 'folder'; path: string } | { kind: 'remote'; url: string }

/** GitHub serves archives from the second and third. */
export const PUBLIC_HOSTS = [
  'github.com',
  'api.github.com',
  'codeload.github.com',
  PUBLIC_REGISTRY,
  'registry.opentofu.org',
]

/** Decides where a module is fetched from, if anywhere. Scanned code chooses sources, so none is trusted. */
export class ModuleAccess {
  private readonly hosts: string[]
  private readonly mirrors: ModuleSettings['mirrors']
  private readonly configured = new Map<string, Location>()

  constructor(settings: ModuleSettings, liveHosts: string[]) {
    const hosts = [...PUBLIC_HOSTS, ...liveHosts, ...settings.allowed_hosts]
    this.hosts = hosts.map((host) => host.toLowerCase())
    this.mirrors = settings.mirrors.toSorted((a, b) => b.prefix.length - a.prefix.length)
  }

  /** Lets scanned code use a repo that the operator named. It is fetched as the operator spelled it. */
  trust({ repo, cloneUrl }: GitSource): void {
    this.configured.set(repo, locationOf(cloneUrl))
  }

  /** @param host with or without a port */
  checkHost(host: string): void {
    const name = host.replace(/:\d+$/, '')
    const isListed = [host, name].some((spelling) => matchesAny(this.hosts, spelling))
    if (!isListed) throw new UserError(`${name} is not an allowed host. Add it to modules.allowed_hosts in tfleet.yaml`)
  }

  /** Throws a UserError that says why a source is refused. */
  locate({ url, cloneUrl, repo }: GitSource): Location {
    const known = this.mirrored([url, cloneUrl]) ?? this.configured.get(repo)
    if (known) return known
    if (localPathOf(cloneUrl) || /^(\.|file:)/i.test(cloneUrl))
      throw new UserError('it is a local path. Add it to modules.repos in tfleet.yaml, or give a mirror for it')
    const remote = requireRemote(cloneUrl)
    const port = URL.canParse(remote.url) ? new URL(remote.url).port : ''
    this.checkHost(`${remote.host}${port && `:${port}`}`)
    return { kind: 'remote', url: remote.url }
  }

  /** As with git's insteadOf, the longest prefix wins. */
  mirrored(urls: string[]): Location | null {
    const spellings = [...urls, ...urls.map(redactUrls), ...urls.map(withoutLogin)]
    for (const { prefix, replacement } of this.mirrors) {
      const url = spellings.find((spelling) => spelling.startsWith(prefix))
      if (url !== undefined) return rewrite(prefix, replacement, url.slice(prefix.length))
    }
    return null
  }
}

function locationOf(url: string): Location {
  const path = localPathOf(url)
  return path === null ? { kind: 'remote', url } : { kind: 'folder', path }
}

function rewrite(prefix: string, replacement: string, rest: string): Location {
  const slash = rest && /[/:]$/.test(prefix) && !/[/:]$/.test(replacement) ? '/' : ''
  const base = replacement + slash
  const folder = localPathOf(base)
  // Text appended to a bare host could extend the host name, or turn it into a user name.
  const changesHost = folder === null && parseRemote(base + rest)?.host !== parseRemote(`${base}/x`)?.host
  if (climbs(rest) || changesHost) throw new UserError('its path leads out of the mirror')
  return folder === null ? { kind: 'remote', url: base + rest } : { kind: 'folder', path: folder + rest }
}
