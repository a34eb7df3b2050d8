import { hash, timingSafeEqual } from 'node:crypto'
import type { IncomingMessage } from 'node:http'
import type { Logger } from '@/lib/common/log'
import { addressMatcher, isLoopback } from './addresses'
import { jsonReply, redirect, type Reply } from './reply'
import type { Revocations } from './revocations'
import type { Access, ProxySettings } from './settings'
import { SignIn } from './sign-in'

/** `user` is null on loopback, where nobody signs in. */
export interface Admitted {
  user: string | null
  canSignOut: boolean
}

export type Guard = (request: IncomingMessage, url: URL) => Promise<Admitted | Reply>

const SAFE_METHODS = ['GET', 'HEAD']

/** Decides on every request before the dashboard sees it, so that no page or route can forget to. */
export function guardFor(access: Access, revocations: Revocations, log: Logger): Guard {
  if (access.kind === 'loopback') return guardLoopback
  const identify =
    access.kind === 'oidc'
      ? identifyBySession(new SignIn(access.url, access.oidc, revocations, log))
      : identifyByProxy(access.proxy)
  return async (request, url) => {
    const token = /^Bearer +(\S+)$/i.exec(request.headers.authorization ?? '')?.[1]
    // No browser adds a token by itself, so a request that has one needs no check of where it came from.
    const position = token && isApi(url) ? access.tokens.findIndex((known) => isSameSecret(known, token)) : -1
    if (position >= 0) return { user: `API token ${position + 1}`, canSignOut: false }
    if (request.headers.host?.toLowerCase() !== access.url.host)
      return refusal(403, 'The Host header must be that of server.url, unless a valid API token is given.')
    const { origin } = request.headers
    if (origin ? origin !== access.url.origin : !isSafe(request)) return refusal(403, FOREIGN_ORIGIN)
    return identify(request, url)
  }
}

const FOREIGN_ORIGIN = 'The request does not come from a page of tfleet.'

/** The Host check stops a page whose own name has been pointed at this machine. Any port will do, for tunnels. */
async function guardLoopback({ headers }: IncomingMessage): Promise<Admitted | Reply> {
  const own = /^[\w.:[\]-]+$/.test(headers.host ?? '') ? URL.parse(`http://${headers.host}`) : null
  if (!own || !isLoopback(own.hostname)) return refusal(403, 'Without sign-in, the Host header must name this machine.')
  if (headers.origin && headers.origin !== own.origin) return refusal(403, FOREIGN_ORIGIN)
  return { user: null, canSignOut: false }
}

function identifyBySession(signIn: SignIn): Guard {
  return async ({ method = '', headers }, url) => {
    const reply = await signIn.handle(method, url, headers.cookie)
    if (reply) return reply
    const user = await signIn.userOf(headers.cookie)
    if (user) return { user, canSignOut: true }
    // An icon or a prefetch must not begin a sign-in, whose cookie would crowd out that of a real one.
    const isNavigation = method === 'GET' && headers.accept?.includes('text/html')
    if (isNavigation) return redirect(`/auth/login?${new URLSearchParams({ next: url.pathname + url.search })}`)
    return refusal(401, 'Sign in, or give a valid API token.')
  }
}

function identifyByProxy({ user_header: header, addresses }: ProxySettings): Guard {
  const isProxy = addressMatcher(addresses)
  return async ({ socket, headersDistinct }) => {
    if (!isProxy(socket.remoteAddress ?? '')) return refusal(403, 'The request did not come through the proxy.')
    // Two values mean that the proxy added its own to one that the client sent.
    const [user, another] = headersDistinct[header.toLowerCase()] ?? []
    if (!user || another !== undefined) return refusal(401, `The proxy must send one ${header} header.`)
    return { user: Buffer.from(user, 'latin1').toString(), canSignOut: false }
  }
}

function isApi({ pathname }: URL): boolean {
  return pathname.startsWith('/api/')
}

export function isSafe({ method = '' }: IncomingMessage): boolean {
  return SAFE_METHODS.includes(method)
}

function isSameSecret(known: string, given: string): boolean {
  return timingSafeEqual(hash('sha256', known, 'buffer'), hash('sha256', given, 'buffer'))
}

function refusal(status: 401 | 403, error: string): Reply {
  return jsonReply(status, { error }, status === 401 ? { 'www-authenticate': 'Bearer' } : {})
}
