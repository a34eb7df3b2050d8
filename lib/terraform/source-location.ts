/** Where a module source's login ends, in a URL or in the form of scp. */
const LOGIN = /(?<=^[a-z][a-z\d+]*:\/\/)[^/?#]*@|^[\w.-]+@(?=[\w.-]+:)/i
/** In a host, path or ref, these are the remains of a login or a query that was mistyped. */
const DEBRIS = /[?#&=\p{Cc}]/u
const ARCHIVE_NAME = /^[\w.+-]+\.(zip|tar|gz|tgz|bz2|tbz2|xz|txz|zst|tzst)$/i
const OBJECT_STORES = new Set(['s3', 'gcs', 'gs'])
const PROTOCOLS = new Set([...OBJECT_STORES, 'http', 'https', 'hg', 'oci'])

/** The addresses that are taken for S3 and Cloud Storage without a protocol. */
export const OBJECT_STORE_ADDRESS = /^[\w.-]+\.(amazonaws|googleapis)\.com\//

/** The SSH user `git` names no one, and stays. */
export function withoutLogin(url: string): string {
  return url.replace(LOGIN, (login) => (login === 'git@' ? login : ''))
}

export function hasDebris(part: string | null): boolean {
  return part !== null && DEBRIS.test(part)
}

/** Whether an `@` follows the login. All that comes before it may then be a password. */
export function hasStrayAt(location: string): boolean {
  return location.replace(LOGIN, '').includes('@')
}

/** What can be stored of a source that is neither local, git nor registry. */
export interface OtherLocation {
  protocol: string
  url: string
  /** Whether the path is kept, and so the subfolder too. */
  hasPath: boolean
}

/**
 * Built from the parsed parts that identify a module. A web server may take a token anywhere in the path, so only
 * the name of an archive is kept of it. Null if the source does not parse.
 */
export function locateOther(forced: string | undefined, url: string): OtherLocation | null {
  const isBare = OBJECT_STORE_ADDRESS.test(url)
  if (!isBare && !/^[a-z\d]+:\/\/[^/]/i.test(url)) return null
  const parsed = URL.parse(isBare ? `https://${url}` : url)
  const scheme = parsed?.protocol.slice(0, -1) ?? ''
  const protocol = forced ?? (isBare ? (url.includes('.googleapis.com/') ? 'gcs' : 's3') : scheme)
  if (!parsed || !PROTOCOLS.has(protocol) || !(PROTOCOLS.has(scheme) || scheme === 'ssh')) return null
  if (hasDebris(parsed.host) || url.includes('\\')) return null

  const origin = `${forced ? `${forced}::` : ''}${isBare ? '' : `${scheme}://`}${parsed.host}`
  if (OBJECT_STORES.has(protocol))
    return hasDebris(parsed.pathname) ? null : { protocol, url: origin + parsed.pathname, hasPath: true }
  const [, ...steps] = parsed.pathname.split('/')
  const name = ARCHIVE_NAME.test(steps.at(-1) ?? '') ? steps.splice(-1) : []
  return { protocol, url: [origin, ...(steps.some(Boolean) ? ['…'] : []), ...name].join('/'), hasPath: false }
}
