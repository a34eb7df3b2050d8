import * as client from 'openid-client'
import { messageOf } from '@/lib/common/errors'
import type { Logger } from '@/lib/common/log'
import { type Claims, isAdmitted, nameIn } from './admission'
import { redirect, type Reply, signInPage } from './reply'
import { SealedCookie } from './sealed-cookie'
import type { OidcSettings } from './settings'

type Session = { user: string }
type Attempt = { state: string; nonce: string; verifier: string; returnTo: string }

const SESSION_SECONDS = 8 * 3600
const ATTEMPT_SECONDS = 600
/** Keeps the cookie that holds it within what browsers store. */
const MAX_RETURN_LENGTH = 2000

/** OpenID Connect's code flow with PKCE. No token is kept, only who signed in. */
export class SignIn {
  private readonly session: SealedCookie<Session>
  private readonly attempt: SealedCookie<Attempt>
  private discovered: client.Configuration | undefined

  constructor(
    private readonly url: URL,
    private readonly settings: OidcSettings,
    private readonly log: Logger,
  ) {
    // A change in who is allowed ends every session.
    const { sessionSecret, issuer, allowed_domains: domains, allowed_groups: groups } = settings
    const common = {
      secret: JSON.stringify([sessionSecret, issuer, domains, groups]),
      isSecure: url.protocol === 'https:',
    }
    this.session = new SealedCookie({ name: 'tfleet-session', lifeSeconds: SESSION_SECONDS, ...common })
    this.attempt = new SealedCookie({ name: 'tfleet-sign-in', lifeSeconds: ATTEMPT_SECONDS, ...common })
  }

  async userOf(cookies: string | undefined): Promise<string | null> {
    return (await this.session.read(cookies))?.user ?? null
  }

  /** Null for a route that is not one of its own. */
  async handle(method: string, { pathname, search }: URL, cookies: string | undefined): Promise<Reply | null> {
    const url = new URL(this.url)
    url.pathname = pathname
    url.search = search
    try {
      switch (`${method} ${pathname}`) {
        case 'GET /auth/login':
          return await this.begin(url.searchParams)
        case 'GET /auth/callback':
          return await this.finish(url, cookies)
        case 'POST /auth/logout':
          return signInPage(200, 'Signed out', 'You have signed out of tfleet.', [this.session.clear()])
        default:
          return null
      }
    } catch (error) {
      this.log.warn({ cause: causeOf(error) }, 'sign-in failed')
      return signInPage(502, 'Sign-in failed', `The identity provider did not confirm it: ${causeOf(error)}.`)
    }
  }

  private async begin(params: URLSearchParams): Promise<Reply> {
    const attempt: Attempt = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
      returnTo: this.ownAddress(params.get('next') ?? '/'),
    }
    const location = client.buildAuthorizationUrl(await this.provider(), {
      redirect_uri: new URL('/auth/callback', this.url).href,
      scope: [...new Set(['openid', ...this.settings.scopes])].join(' '),
      state: attempt.state,
      nonce: attempt.nonce,
      code_challenge: await client.calculatePKCECodeChallenge(attempt.verifier),
      code_challenge_method: 'S256',
      // Otherwise the provider would sign a refused account straight in again.
      ...(params.has('choose') && { prompt: 'login' }),
    })
    return redirect(location.href, [await this.attempt.write(attempt)])
  }

  private async finish(callback: URL, cookies: string | undefined): Promise<Reply> {
    const attempt = await this.attempt.read(cookies)
    if (attempt?.state !== callback.searchParams.get('state'))
      return signInPage(400, 'Sign-in expired', 'It took too long, or was begun in another tab or browser.')
    const claims = await this.claimsFrom(callback, attempt)
    const user = nameIn(claims)
    if (!isAdmitted(claims, this.settings)) {
      this.log.warn({ user }, 'sign-in refused')
      const why = `${user} has no verified address in an allowed domain, and is in no allowed group.`
      return signInPage(403, 'No access', why, [this.attempt.clear()])
    }
    this.log.info({ user }, 'signed in')
    return redirect(attempt.returnTo, [await this.session.write({ user }), this.attempt.clear()])
  }

  private async claimsFrom(callback: URL, { state, nonce, verifier }: Attempt): Promise<Claims> {
    const provider = await this.provider()
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier }
    const tokens = await client.authorizationCodeGrant(provider, callback, checks)
    const identity: Claims = tokens.claims() ?? {}
    if (isAdmitted(identity, this.settings) || !provider.serverMetadata().userinfo_endpoint) return identity
    const userInfo = await client.fetchUserInfo(provider, tokens.access_token, String(identity.sub))
    // `email_verified` applies only to the address from the same set of claims.
    return { ...identity, ...(userInfo.email !== undefined && { email_verified: false }), ...userInfo }
  }

  private ownAddress(wanted: string): string {
    const url = wanted.length <= MAX_RETURN_LENGTH ? URL.parse(wanted, this.url.href) : null
    return url?.origin === this.url.origin ? url.href : this.url.href
  }

  /** Not at start-up, so that an outage of the provider does not stop the API and the scans. */
  private async provider(): Promise<client.Configuration> {
    const { issuer, client_id: clientId, clientSecret } = this.settings
    const authentication = clientSecret ? client.ClientSecretBasic(clientSecret) : client.None()
    const execute = issuer.startsWith('http:') ? [client.allowInsecureRequests] : []
    return (this.discovered ??= await client.discovery(new URL(issuer), clientId, {}, authentication, { execute }))
  }
}

function causeOf(error: unknown): string {
  if (error instanceof client.AuthorizationResponseError || error instanceof client.ResponseBodyError)
    return error.error_description ?? error.error
  return messageOf(error instanceof Error && error.cause instanceof Error ? error.cause : error)
}
