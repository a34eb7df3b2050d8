import { BlockList, isIP } from 'node:net'
import type { Dispatcher } from 'undici'
import { cached } from './collections'
import { codeOf, UserError } from './errors'

/** The proxy, and not the server behind it, is at fault. The message never holds the proxy's login. */
export class ProxyFault extends UserError {
  /** @param isLasting whether asking again is useless. With a wrong login it could lock the account. */
  constructor(
    message: string,
    readonly isLasting = true,
  ) {
    super(message)
  }
}

/** The proxy that the environment names for a URL. As with curl and the AWS CLI, the name in lower case wins. */
export function proxyFor(url: URL, env: NodeJS.ProcessEnv = process.env): URL | null {
  const setting = (name: string): string => (env[name.toLowerCase()] ?? env[name] ?? '').trim()
  const name = variableFor(url)
  const written = setting(name)
  if (written === '' || isExempt(url, setting('NO_PROXY'))) return null
  const proxy = URL.parse(written.includes('://') ? written : `http://${written}`)
  if (proxy && /^https?:$/.test(proxy.protocol)) return proxy
  throw new ProxyFault(`${name} is not the address of an HTTP or HTTPS proxy, such as http://proxy.example.com:3128`)
}

function variableFor({ protocol }: URL): string {
  return protocol === 'https:' ? 'HTTPS_PROXY' : 'HTTP_PROXY'
}

/** An entry is `*`, a range of addresses, or a name with all its subdomains, on one port or on any. */
function isExempt(url: URL, noProxy: string): boolean {
  const host = url.hostname.replace(/^\[|\]$/g, '')
  const port = url.port || (url.protocol === 'https:' ? '443' : '80')
  return noProxy
    .toLowerCase()
    .split(/[\s,]+/)
    .some((entry) => {
      if (entry === '*' || entry === host) return true
      if (entry.includes('/')) return isInRange(host, entry)
      const [, name, onlyPort = port] = /^(?:\*?\.)?\[?(.+?)\]?(?::(\d+))?$/.exec(entry) ?? []
      return onlyPort === port && name !== undefined && (host === name || host.endsWith(`.${name}`))
    })
}

function isInRange(host: string, range: string): boolean {
  const [, address = '', bits] = /^(.*)\/(\d+)$/.exec(range) ?? []
  const version = isIP(address)
  if (version === 0 || version !== isIP(host) || Number(bits) > (version === 4 ? 32 : 128)) return false
  const family = version === 4 ? 'ipv4' : 'ipv6'
  const list = new BlockList()
  list.addSubnet(address, Number(bits), family)
  return list.check(host, family)
}

/** @param cause the status with which the proxy refused, or the code of a network error */
export function proxyFault(proxy: URL, url: URL, cause: number | string): ProxyFault {
  const [name, variable] = [`the proxy ${proxy.host}`, variableFor(url)]
  if (typeof cause === 'string') return new ProxyFault(`${name} cannot be reached (${cause}). Check ${variable}`, false)
  if (cause === 401 || cause === 407)
    return new ProxyFault(`${name} wants a login (${cause}). Give a right one in ${variable}`)
  return new ProxyFault(
    `${name} did not connect to ${url.host} (${cause}). Allow that host there, or add it to NO_PROXY`,
    cause < 500,
  )
}

/** With a proxy, only the connection to the proxy itself can fail in these ways. */
export function isConnectionFailure(error: unknown): boolean {
  return /^(ECONNREFUSED|ENOTFOUND|EAI_AGAIN|E(HOST|NET)UNREACH|UND_ERR_CONNECT_TIMEOUT)$/.test(codeOf(error) ?? '')
}

export type Fetch = (resource: string, init?: RequestInit) => Promise<Response>

/** A `fetch` that goes through the proxy that the environment names, and keeps its connections to it. */
export function proxyingFetch(): Fetch {
  const dispatchers = new Map<string, Dispatcher>()
  return async (resource, init) => {
    const url = new URL(resource)
    const proxy = proxyFor(url)
    if (!proxy) return fetch(resource, init)
    // It is large, so it is loaded only when needed. In the bundle it has no named exports.
    const { ProxyAgent } = (await import('undici')).default
    // Most proxies open tunnels to port 443 alone, so plain HTTP is forwarded.
    const dispatcher = cached(dispatchers, proxy.href, () => new ProxyAgent({ uri: proxy.href, proxyTunnel: false }))
    try {
      return await fetch(resource, { ...init, dispatcher } as RequestInit)
    } catch (error) {
      throw faultOfProxyIn(error, proxy, url) ?? error
    }
  }
}

function faultOfProxyIn(error: unknown, proxy: URL, url: URL): ProxyFault | null {
  for (let cause = error; cause instanceof Error; cause = cause.cause) {
    const status = /^Proxy (?:response|Authentication Required) \((\d+)\)/.exec(cause.message)?.[1]
    if (status) return proxyFault(proxy, url, Number(status))
    if (isConnectionFailure(cause)) return proxyFault(proxy, url, codeOf(cause) ?? '')
  }
  return null
}
