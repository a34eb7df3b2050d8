import { posix } from 'node:path'
import { LRUCache } from 'lru-cache'
import { cached } from '@/lib/common/collections'
import { redactUrls } from '@/lib/common/text'
import { hasDebris, hasStrayAt, locateOther, type OtherLocation, withoutLogin } from './source-location'

/** A source split as it was written, credentials and all. See `identifyingParts`. */
export interface SourceParts {
  url: string
  subdir: string | null
  ref: string | null
}

export type ModuleSource = SourceParts &
  (
    | { kind: 'local' }
    /** `repo` is the same for every spelling of one repository. */
    | { kind: 'git'; repo: string; host: string | null; cloneUrl: string }
    /** `ref` is a version constraint. */
    | { kind: 'registry'; repo: string; host: string; module: string }
    /** `location` is null when the source does not parse. */
    | { kind: 'other'; location: OtherLocation | null }
  )

export type GitSource = Extract<ModuleSource, { kind: 'git' }>
export type RegistrySource = Extract<ModuleSource, { kind: 'registry' }>
export type RemoteSource = GitSource | RegistrySource

export const PUBLIC_REGISTRY = 'registry.terraform.io'

const FORCED_PROTOCOL = /^([A-Za-z\d]+)::/
const SCP_LIKE = /^(?:[\w.-]+@)?([A-Za-z\d][\w.-]+):(?!\/\/)(.+)$/
const HOSTED_SHORTHAND = /^(github\.com|bitbucket\.org|gitlab\.com)\/([^/]+\/[^/]+)(?:\/(.+))?$/
const REGISTRY_ADDRESS = /^(?:((?:[\w-]+(?:\.[\w-]+)+|localhost)(?::\d+)?)\/)?([\w-]+\/[\w-]+\/[a-z\d]+)$/i
const PASSWORD_IN_URL = /^(https?:\/\/)([^/:@[]+:(?!\d+\/).*?)@([\w.-]+(?::\d+)?\/.*)$/is
const PASSWORD_WITHOUT_SCHEME = /^[^/:@]+:[^/?]*@(?=\w)/
const HOST_ALIASES = new Map([
  ['www.github.com', 'github.com'],
  ['ssh.github.com', 'github.com'],
])

/** Thousands of callers name the same few sources. A worker lives long, so the cache is bounded. */
const parsedSources = new LRUCache<string, ModuleSource>({ max: 10_000 })

export function parseModuleSource(written: string, version: string | null = null): ModuleSource {
  return cached<string, ModuleSource>(parsedSources, JSON.stringify([written, version]), () =>
    parseSource(written, version),
  )
}

/** The parts that identify a module, and no other. Nothing else of a source may be stored or shown. */
export function identifyingParts(source: ModuleSource): SourceParts {
  const { url, subdir, ref } = source
  if (source.kind !== 'other') return { url: withoutLogin(url), subdir, ref }
  return { url: source.location?.url ?? '', subdir: source.location?.hasPath ? subdir : null, ref: null }
}

/** A mistyped source can put a credential in any part, so it is refused whole. */
function parseSource(written: string, version: string | null): ModuleSource {
  const forced = FORCED_PROTOCOL.exec(written)?.[1]
  const address = withoutBrokenLogin(forced ? written.slice(forced.length + 2) : written.trim())
  const { query, ...parts } = split(address)
  const source = recognise(forced, parts, query, version)
  // With an extra slash, a URL would be parsed as a path.
  const isPath = source?.kind === 'local' || source?.host === null
  if (isPath && /:.*@/.test(address.replace(/^file:|\?.*/gs, ''))) return { kind: 'other', ...parts, location: null }
  if (source?.kind === 'local')
    return hasMistypedRef(address, query) ? parseSource(written.replace(/\?.*/s, ''), version) : source
  if (source && !hasMistypedRef(address, query) && isWellFormed(source, query)) return source

  const isLocatable = !source && !hasStrayAt(address) && !hasDebris(parts.subdir)
  const location = isLocatable ? locateOther(forced, parts.url) : null
  return { kind: 'other', ...parts, url: forced ? `${forced}::${parts.url}` : parts.url, location }
}

/** Git allows `#` and `&` in a tag's name, which a source then writes with percent signs. */
function hasMistypedRef(address: string, query: URLSearchParams): boolean {
  const written = /[?&]ref=([^&]*)/.exec(address)?.[1] ?? ''
  return written.includes('#') || hasDebris(query.get('ref')?.replace(/[#&]/g, '') ?? null)
}

function isWellFormed(source: RemoteSource, query: URLSearchParams): boolean {
  const { url, subdir } = source
  if ([withoutLogin(url), subdir].some(hasDebris)) return false
  if (source.kind === 'registry') return /^[\w\s.,<>=!~+-]*$/.test(query.get('version') ?? '')
  if (source.host === null) return /^(\.|\/|file:\/\/\/|[A-Za-z]:[\\/])/.test(url) || !/[:@]/.test(`${url}/${subdir}`)
  // A ref may hold an `@`. So may a subfolder, if it is plain where the repo's path ends.
  const others = [...query].filter(([name]) => name !== 'ref').flat()
  const doubtful = [...others, source.cloneUrl.endsWith('.git') ? '' : subdir].join()
  return (
    !hasStrayAt(url) &&
    !doubtful.includes('@') &&
    !source.repo.endsWith('/') &&
    !/^(https?|ssh|git):(?!\/\/)/i.test(url)
  )
}

/** Null for what is neither local, git nor registry. */
function recognise(
  forced: string | undefined,
  parts: SourceParts,
  query: URLSearchParams,
  version: string | null,
): Exclude<ModuleSource, { kind: 'other' }> | null {
  const { url } = parts
  if (forced && forced !== 'git') return null
  if (!forced && /^(\.\.?([/\\]|$)|\/)/.test(url)) return { kind: 'local', ...parts, url: url.replaceAll('\\', '/') }

  const shorthand = HOSTED_SHORTHAND.exec(url)
  const registry = forced ? null : REGISTRY_ADDRESS.exec(url.replace(/^tfr:\/\/\/?/, ''))
  // gitlab.com is also a registry host, which GitHub and Bitbucket can never be.
  const isGitLabRegistry = registry && shorthand?.[1] === 'gitlab.com' && query.size === 0
  if (shorthand && !isGitLabRegistry) return shorthandSource(parts, shorthand)
  if (registry) {
    const [, writtenHost = PUBLIC_REGISTRY, module = ''] = registry
    const host = writtenHost.toLowerCase()
    const ref = url.startsWith('tfr://') ? (query.get('version') ?? version) : version
    return { kind: 'registry', ...parts, ref, host, module, repo: `${host}/${module.toLowerCase()}` }
  }
  if (forced || /^(git@|ssh:\/\/|git:\/\/)|\.git\/?$/.test(url)) return gitSource(parts, url)
  return null
}

/** A malformed login is dropped first, so that no part of it is mistaken for a host, a folder or a ref. */
function withoutBrokenLogin(source: string): string {
  const [, scheme, login, rest] = PASSWORD_IN_URL.exec(source) ?? []
  if (login && /[\s/?#@]/.test(login)) return `${scheme}${rest}`
  return source.replace(PASSWORD_WITHOUT_SCHEME, '')
}

function split(source: string): SourceParts & { query: URLSearchParams } {
  const [location = '', ...queryParts] = source.split('?')
  const query = new URLSearchParams(queryParts.join('?'))
  // A subfolder may follow the ref, as in `repo?ref=v1//folder`. Other arguments, such as `sshkey`, are never split.
  const [ref, lateSubdir] = (query.get('ref') ?? '').split('//')
  const scheme = location.indexOf('://')
  const separator = location.indexOf('//', scheme < 0 ? 0 : scheme + 3)
  const subdir = posix
    .normalize(`./${separator < 0 ? (lateSubdir ?? '') : location.slice(separator + 2)}`)
    .replace(/\/$/, '')
  const url = separator < 0 ? location : location.slice(0, separator)
  return { url, subdir: subdir === '.' ? null : subdir, ref: ref || null, query }
}

/** On GitHub and Bitbucket, what follows owner and name is a folder. GitLab nests groups instead. */
function shorthandSource(parts: SourceParts, [, host, project, rest]: RegExpExecArray): GitSource {
  const nestsGroups = host === 'gitlab.com'
  const location = `${host}/${project}${nestsGroups && rest ? `/${rest}` : ''}`
  const folded = rest && !nestsGroups ? { url: location, subdir: posix.join(rest, parts.subdir ?? '') } : {}
  return gitSource({ ...parts, ...folded }, `https://${location.replace(/\.git$/, '')}.git`)
}

function gitSource(parts: SourceParts, cloneUrl: string): GitSource {
  return { kind: 'git', ...parts, cloneUrl, ...identifyGitRepo(cloneUrl) }
}

/** `host/path`, without what differs between spellings: protocol, user, port, case and `.git`. */
export function identifyGitRepo(url: string): { repo: string; host: string | null } {
  const withoutSuffix = (path: string): string => path.replace(/\/+$/, '').replace(/\.git$/, '')
  const parsed = url.includes('://') && URL.canParse(url) ? new URL(url) : null
  const [, scpHost, scpPath] = (!parsed && SCP_LIKE.exec(url.replace(/^ssh:\/\//, ''))) || []
  const host = (parsed?.hostname || scpHost)?.toLowerCase()
  if (!host) return { repo: withoutSuffix(redactUrls(url).replace(/^file:\/\//, '')), host: null }
  const path = withoutSuffix(parsed?.pathname ?? scpPath ?? '')
    .replace(/^\/+/, '')
    .toLowerCase()
  if (host === 'ssh.dev.azure.com') return { repo: `dev.azure.com/${path.replace(/^v3\//, '')}`, host }
  return { repo: `${HOST_ALIASES.get(host) ?? host}/${path.replace('/_git/', '/')}`, host }
}
