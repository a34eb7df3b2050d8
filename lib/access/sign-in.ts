import { randomUUID } from 'node:crypto'
import * as client from 'openid-client'
import type { Logger } from '@/lib/common/log'
import { isAdmitted, nameIn } from './admission'
import { type Attempt, Attempts } from './attempts'
import { causeOfFailure, IdentityProvider } from './identity-provider'
import { leavingPage, redirect, type Reply, signInPage } from './reply'
import type { Revocations } from './revocations'
import { SealedCookie } from './sealed-cookie'
import type { OidcSettings } from './settings'

type Session = { user: string; jti: string; idToken?: string }

const SESSION_SECONDS = 8 * 3600
/** Longer than a provider's own session is likely to last. */
const SIGNED_OUT_SECONDS = 90 * 86_400
/** These keep the cookies that hold them within what browsers store. */
const MAX_RETURN_LENGTH = 2000
const MAX_ID_TOKEN_LENGTH = 2000
const SIGNED_OUT = ['Signed out', 'You have signed out of tfleet.'] as const

/** OpenID Connect's code flow with PKCE. No access token is kept, only who signed in. */
export class SignIn {
  private readonly session: SealedCookie<Session>
  /** Set from a sign-out to the next sign-in, which the provider must then not grant without asking. */
  private readonly signedOut: SealedCookie<Record<string, never>>
  private readonly attempts: Attempts
  private readonly provider: IdentityProvider

  constructor(
    private readonly url: URL,
    private readonly settings: OidcSettings,
    private readonly revocations: Revocations,
    private readonly log: Logger,
  ) {
    // A change in who is allowed ends every session.
    const { sessionSecret, issuer, allowed_domains: domains, allowed_groups: groups } = settings
    const common = {
      secret: JSON.stringify([sessionSecret, issuer, domains, groups]),
      isSecure: url.protocol === 'https:',
    }
    this.session = new SealedCookie({ name: 'tfleet-session', lifeSeconds: SESSION_SECONDS, ...common })
    this.signedOut = new SealedCookie({ name: 'tfleet-signed-out', lifeSeconds: SIGNED_OUT_SECONDS, ...common })
    this.attempts = new Attempts(common)
    this.provider = new IdentityProvider(settings, new URL('/auth/callback', url).href)
  }

  /** A cookie without an id could not be revoked, so it does not count. */
  async userOf(cookies: string | undefined): Promise<string | null> {
    const session = await this.session.read(cookies)
    return session?.jti && !(await this.revocations.has(session.jti)) ? session.user : null
  }

  /** Null for a route that is not one of its own. */
  async handle(method: string, { pathname, search }: URL, cookies: string | undefined): Promise<Reply | null> {
    const url = new URL(this.url)
    url.pathname = pathname
    url.search = search
    switch (`${method} ${pathname}`) {
      case 'GET /auth/login':
        return this.begin(url.searchParams, cookies)
      case 'GET /auth/callback':
        return this.finish(url, cookies)
      case 'POST /auth/logout':
        return this.signOut(cookies)
      case 'GET /auth/signed-out':
        return (await this.userOf(cookies)) ? redirect('/') : signInPage(200, ...SIGNED_OUT)
      default:
        return null
    }
  }

  private async begin(params: URLSearchParams, cookies: string | undefined): Promise<Reply> {
    const attempt: Attempt = {
      state: client.randomState(),
      nonce: client.randomNonce(),
      verifier: client.randomPKCECodeVerifier(),
      returnTo: this.ownAddress(params.get('next') ?? '/'),
    }
    // Otherwise the provider would sign a refused account, or one that has just left, straight in again.
    const mustAsk = params.has('choose') || (await this.signedOut.read(cookies)) !== null
    try {
      const location = await this.provider.authorizationUrl(attempt, mustAsk)
      return redirect(location.href, await this.attempts.begin(attempt, cookies))
    } catch (error) {
      return this.failure(error, attempt)
    }
  }

  private async finish(callback: URL, cookies: string | undefined): Promise<Reply> {
    const attempt = await this.attempts.find(callback.searchParams.get('state') ?? '', cookies)
    if (!attempt) {
      if (await this.userOf(cookies)) return redirect('/')
      return signInPage(400, 'Sign-in expired', 'It took too long, or was begun in another browser.')
    }
    const ended = this.attempts.end(attempt)
    try {
      const { claims, idToken = '' } = await this.provider.identify(callback, attempt)
      const user = nameIn(claims)
      if (!isAdmitted(claims, this.settings)) {
        this.log.warn({ user }, 'sign-in refused')
        const why = `${user} has no verified address in an allowed domain, and is in no allowed group.`
        return signInPage(403, 'No access', why, { cookies: [ended], next: attempt.returnTo })
      }
      this.log.info({ user }, 'signed in')
      // A second tab's cookie replaces the first's. With one id, signing out revokes both.
      const earlier = (await this.userOf(cookies)) === user ? await this.session.read(cookies) : null
      const session = {
        user,
        jti: earlier?.jti ?? randomUUID(),
        ...(idToken.length <= MAX_ID_TOKEN_LENGTH && { idToken }),
      }
      return redirect(attempt.returnTo, [await this.session.write(session), ended, this.signedOut.clear()])
    } catch (error) {
      return this.failure(error, attempt)
    }
  }

  /** It succeeds whether or not the provider can be reached. */
  private async signOut(cookieHeader: string | undefined): Promise<Reply> {
    const session = await this.session.read(cookieHeader)
    if (session?.jti) {
      await this.revocations.add(session.jti, new Date(Date.now() + SESSION_SECONDS * 1000))
      this.log.info({ user: session.user }, 'signed out')
    }
    const cookies = [this.session.clear(), await this.signedOut.write({}), ...this.attempts.endAll(cookieHeader)]
    const returnTo = this.settings.return_after_sign_out ? new URL('/auth/signed-out', this.url).href : undefined
    const location = await this.provider.endSessionUrl(session?.idToken, returnTo).catch((error: unknown) => {
      this.log.warn({ cause: causeOfFailure(error) }, "the provider's session was not ended")
      return null
    })
    return location ? leavingPage(location, cookies) : signInPage(200, ...SIGNED_OUT, { cookies })
  }

  private failure(error: unknown, { returnTo }: Attempt): Reply {
    const cause = causeOfFailure(error)
    this.log.warn({ cause }, 'sign-in failed')
    return signInPage(502, 'Sign-in failed', `The identity provider did not confirm it: ${cause}.`, { next: returnTo })
  }

  private ownAddress(wanted: string): string {
    const url = wanted.length <= MAX_RETURN_LENGTH ? URL.parse(wanted, this.url.href) : null
    return url?.origin === this.url.origin ? url.href : this.url.href
  }
}
