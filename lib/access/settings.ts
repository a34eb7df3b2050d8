import { UserError } from '@/lib/common/errors'
import type { ServerSettings } from '@/lib/config/schema'
import { isLoopback } from './addresses'

export type OidcSettings = NonNullable<ServerSettings['oidc']> & { clientSecret: string | null; sessionSecret: string }
export type ProxySettings = NonNullable<ServerSettings['trusted_proxy']>

/** Who may use the server. `url` is where people open it. */
export type Access =
  | { kind: 'loopback' }
  | { kind: 'oidc'; url: URL; tokens: string[]; oidc: OidcSettings }
  | { kind: 'proxy'; url: URL; tokens: string[]; proxy: ProxySettings }

type Environment = Record<string, string | undefined>

const MIN_SECRET_LENGTH = 32
const MAKE_SECRET = 'Make one with `openssl rand -hex 32`.'

/** Refuses every setting under which the dashboard would be open beyond this machine. */
export function accessFor(host: string, server: ServerSettings, env: Environment): Access {
  const { oidc, trusted_proxy: proxy } = server
  if (oidc && proxy) throw new UserError('tfleet.yaml has both server.oidc and server.trusted_proxy. Keep one.')
  if (oidc) return { kind: 'oidc', url: publicUrl(server), tokens: tokensIn(env), oidc: withSecrets(oidc, env) }
  if (proxy) return { kind: 'proxy', url: publicUrl(server), tokens: tokensIn(env), proxy }
  const exposed = [host, server.url && new URL(server.url).hostname].find(
    (name) => name !== undefined && !isLoopback(name),
  )
  if (exposed === undefined) return { kind: 'loopback' }
  throw new UserError(
    `tfleet will not serve at "${exposed}" without sign-in. ` +
      'Set server.oidc or server.trusted_proxy in tfleet.yaml, or use 127.0.0.1.',
  )
}

function publicUrl({ url: written }: ServerSettings): URL {
  if (!written) throw new UserError('Sign-in needs server.url in tfleet.yaml: the address at which people open tfleet.')
  const url = new URL(written)
  if (url.href !== `${url.origin}/`) throw new UserError('server.url must name a host alone, with no path.')
  return requireTls('server.url', url)
}

function requireTls(key: string, url: URL): URL {
  if (url.protocol === 'https:' || isLoopback(url.hostname)) return url
  throw new UserError(`${key} must start with https://, since credentials travel over it.`)
}

function withSecrets(oidc: NonNullable<ServerSettings['oidc']>, env: Environment): OidcSettings {
  requireTls('server.oidc.issuer', new URL(oidc.issuer))
  const sessionSecret = env.TFLEET_SESSION_SECRET?.trim() ?? ''
  if (sessionSecret.length < MIN_SECRET_LENGTH)
    throw new UserError(
      `Sign-in needs TFLEET_SESSION_SECRET, of ${MIN_SECRET_LENGTH} characters or more. ${MAKE_SECRET}`,
    )
  return { ...oidc, sessionSecret, clientSecret: env.TFLEET_OIDC_CLIENT_SECRET?.trim() || null }
}

function tokensIn(env: Environment): string[] {
  const tokens = env.TFLEET_API_TOKENS?.match(/[^\s,]+/g) ?? []
  if (tokens.some((token) => token.length < MIN_SECRET_LENGTH))
    throw new UserError(`Each of TFLEET_API_TOKENS needs ${MIN_SECRET_LENGTH} characters or more. ${MAKE_SECRET}`)
  return tokens
}
