import { describe, expect, it } from 'vitest'
import { isAdmitted } from '@/lib/access/admission'
import { accessFor } from '@/lib/access/settings'
import { configOf } from '../sources/settings'

const url = 'https://tfleet.example.com'
const oidc = { issuer: 'https://id.example.com', client_id: 'tfleet', allowed_domains: ['example.com'] }
const proxy = { user_header: 'X-User', addresses: ['10.0.0.0/8'] }
const ENV = { TFLEET_SESSION_SECRET: 's'.repeat(32) }

const kindOf = (host: string, server: object = {}, env: Record<string, string> = ENV) =>
  accessFor(host, configOf({ server }).server, env).kind

describe('starting a server', () => {
  it.each(['127.0.0.1', '127.8.0.1', 'localhost', '::1'])('needs no sign-in on %s', (host) => {
    expect(kindOf(host)).toBe('loopback')
  })

  it.each(['0.0.0.0', '::', '10.0.0.1', 'localhost.example.com', '127.0.0.1.example.com', '0', ''])(
    'is refused on "%s" without it',
    (host) => expect(() => kindOf(host)).toThrow('without sign-in'),
  )

  it('is allowed anywhere with OIDC or a trusted proxy', () => {
    expect([kindOf('0.0.0.0', { url, oidc }), kindOf('::', { url, trusted_proxy: proxy })]).toEqual(['oidc', 'proxy'])
  })

  it.each<[object, Record<string, string>, string]>([
    [{ url }, ENV, 'without sign-in'],
    [{ oidc }, ENV, 'needs server.url'],
    [{ url, oidc, trusted_proxy: proxy }, ENV, 'Keep one'],
    [{ url: `${url}/tfleet`, oidc }, ENV, 'no path'],
    [{ url: 'http://tfleet.example.com', oidc }, ENV, 'server.url must start with https'],
    [{ url, oidc: { ...oidc, issuer: 'http://id.example.com' } }, ENV, 'issuer must start with https'],
    [{ url, oidc }, { TFLEET_SESSION_SECRET: 'short' }, 'TFLEET_SESSION_SECRET'],
    [{ url, oidc }, { ...ENV, TFLEET_API_TOKENS: `${'t'.repeat(32)},short` }, 'TFLEET_API_TOKENS'],
    [{ url, trusted_proxy: { user_header: 'X-User' } }, ENV, 'addresses'],
  ])('is refused with %j', (server, env, cause) => {
    expect(() => kindOf('127.0.0.1', server, env)).toThrow(cause)
  })
})

describe('who is admitted', () => {
  const rules = { allowed_domains: ['Example.com'], allowed_groups: ['platform'], groups_claim: 'roles' }

  it.each([
    [{ email: 'user@EXAMPLE.com', email_verified: true }, true],
    [{ email: 'user@example.com', email_verified: 'true' }, true],
    [{ email: 'user@example.com' }, false],
    [{ email: 'user@example.com', email_verified: 'false' }, false],
    [{ email: 'user@notexample.com', email_verified: true }, false],
    [{ email: 'user@sub.example.com', email_verified: true }, false],
    [{ email: '"user@example.com"@example.org', email_verified: true }, false],
    [{ email: 'example.com', email_verified: true }, false],
    [{ roles: ['sales', 'platform'] }, true],
    [{ roles: 'platform' }, true],
    [{ roles: 'platform-guests' }, false],
    [{ groups: ['platform'] }, false],
  ])('%j: %s', (claims, expected) => {
    expect(isAdmitted(claims, rules)).toBe(expected)
  })
})
