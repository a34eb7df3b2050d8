import * as client from 'openid-client'
import { certificateFault, TRUST_IN_NODE } from '@/lib/common/certificates'
import { messageOf } from '@/lib/common/errors'
import { proxyingFetch } from '@/lib/common/proxy'
import { type Claims, isAdmitted } from './admission'
import type { OidcSettings } from './settings'

/** What ties the provider's answer to one request of one browser. */
export type Checks = { state: string; nonce: string; verifier: string }

type SecretMethod = NonNullable<OidcSettings['client_auth_method']>

const SENDERS = { client_secret_post: client.ClientSecretPost, client_secret_basic: client.ClientSecretBasic }

/** The OpenID Connect provider, as tfleet's client sees it. */
export class IdentityProvider {
  private readonly fetch = proxyingFetch() as client.CustomFetch
  private discovered: client.Configuration | undefined
  private workingMethod: SecretMethod | undefined

  constructor(
    private readonly settings: OidcSettings,
    private readonly redirectUri: string,
  ) {}

  /** @param mustAsk whether the user is to sign in anew although the provider still knows them */
  async authorizationUrl({ state, nonce, verifier }: Checks, mustAsk: boolean): Promise<URL> {
    return client.buildAuthorizationUrl(await this.discover(), {
      redirect_uri: this.redirectUri,
      scope: [...new Set(['openid', ...this.settings.scopes])].join(' '),
      state,
      nonce,
      code_challenge: await client.calculatePKCECodeChallenge(verifier),
      code_challenge_method: 'S256',
      ...(mustAsk && { prompt: 'login' }),
    })
  }

  /** `idToken` is given only if the provider has a use for it at sign-out. */
  async identify(callback: URL, checks: Checks): Promise<{ claims: Claims; idToken?: string }> {
    const provider = await this.discover()
    const { userinfo_endpoint: hasUserInfo, end_session_endpoint: canEndSession } = provider.serverMetadata()
    const tokens = await this.redeem(callback, checks)
    const identity: Claims = tokens.claims() ?? {}
    const idToken = canEndSession && tokens.id_token
    if (isAdmitted(identity, this.settings) || !hasUserInfo) return { claims: identity, idToken }
    const userInfo = await client.fetchUserInfo(provider, tokens.access_token, String(identity.sub))
    // `email_verified` applies only to the address from the same set of claims.
    const claims = { ...identity, ...(userInfo.email !== undefined && { email_verified: false }), ...userInfo }
    return { claims, idToken }
  }

  /** Null if the provider offers no way to end its session. */
  async endSessionUrl(idToken: string | undefined, returnTo: string | undefined): Promise<URL | null> {
    const provider = await this.discover()
    if (!provider.serverMetadata().end_session_endpoint) return null
    return client.buildEndSessionUrl(provider, {
      ...(idToken && { id_token_hint: idToken }),
      ...(returnTo && { post_logout_redirect_uri: returnTo }),
    })
  }

  /** A provider's metadata lists the methods of all its clients, and some hold each client to one. */
  private async redeem(
    callback: URL,
    { state, nonce, verifier }: Checks,
  ): ReturnType<typeof client.authorizationCodeGrant> {
    const { clientSecret, client_id: clientId } = this.settings
    const metadata = (await this.discover()).serverMetadata()
    const checks = { expectedState: state, expectedNonce: nonce, pkceCodeVerifier: verifier }
    const methods = clientSecret ? this.methodsToTry(metadata) : [undefined]
    for (const method of methods) {
      const authentication = method && clientSecret ? SENDERS[method](clientSecret) : client.None()
      const provider = new client.Configuration(metadata, clientId, {}, authentication)
      provider[client.customFetch] = this.fetch
      for (const extend of this.extensions()) extend(provider)
      try {
        const tokens = await client.authorizationCodeGrant(provider, callback, checks)
        this.workingMethod = method
        return tokens
      } catch (error) {
        if (!isClientRefused(error)) throw error
      }
    }
    throw new Error(
      clientSecret
        ? `it refused tfleet's client secret, sent with ${methods.join(' and with ')}. Check TFLEET_OIDC_CLIENT_SECRET and server.oidc.client_id`
        : 'it wants a client secret. Set TFLEET_OIDC_CLIENT_SECRET, and check server.oidc.client_id',
    )
  }

  /** The request body comes first: HTTP Basic must form-encode the id, which Google and others do not decode. */
  private methodsToTry({ token_endpoint_auth_methods_supported: offered }: client.ServerMetadata): SecretMethod[] {
    if (this.settings.client_auth_method) return [this.settings.client_auth_method]
    const methods = (['client_secret_post', 'client_secret_basic'] as const).filter((each) => offered?.includes(each))
    // OpenID Connect's default, for a provider that lists none.
    if (methods.length === 0) return ['client_secret_basic']
    return methods.toSorted((a, b) => Number(b === this.workingMethod) - Number(a === this.workingMethod))
  }

  /** Not at start-up, so that an outage of the provider does not stop the API and the scans. */
  private async discover(): Promise<client.Configuration> {
    const { issuer, client_id: clientId } = this.settings
    const options = { execute: this.extensions(), [client.customFetch]: this.fetch }
    return (this.discovered ??= await client.discovery(new URL(issuer), clientId, {}, client.None(), options))
  }

  private extensions(): ((provider: client.Configuration) => void)[] {
    return this.settings.issuer.startsWith('http:') ? [client.allowInsecureRequests] : []
  }
}

/** Keycloak says `unauthorized_client`, and a provider that was sent HTTP Basic answers with a challenge. */
function isClientRefused(error: unknown): boolean {
  if (error instanceof client.WWWAuthenticateChallengeError) return true
  if (!(error instanceof client.ResponseBodyError)) return false
  return error.status === 401 || error.error === 'invalid_client' || error.error === 'unauthorized_client'
}

export function causeOfFailure(error: unknown): string {
  if (error instanceof client.AuthorizationResponseError || error instanceof client.ResponseBodyError)
    return error.error_description ?? error.error
  return (
    certificateFault(error, TRUST_IN_NODE) ??
    messageOf(error instanceof Error && error.cause instanceof Error ? error.cause : error)
  )
}
