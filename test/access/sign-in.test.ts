import { text } from 'node:stream/consumers'
import { generateKeyPair, SignJWT } from 'jose'
import { pino } from 'pino'
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { accessFor } from '@/lib/access/settings'
import { type Backing, frontFor } from '@/lib/server/front'
import { listen } from '@/lib/server/listener'
import { configOf } from '../sources/settings'
import { call } from '../support/http'
import { serve } from '../support/registry-server'
import { until } from '../support/until'

const ORIGIN = 'https://tfleet.example.com'
const CLIENT = '12-ab.apps.example.com'
const { privateKey } = await generateKeyPair('RS256')
afterEach(() => vi.unstubAllEnvs())

/** For what the real provider of the browser tests cannot be made to do. It takes the secret in one way only. */
async function startProvider(takes: 'post' | 'basic', metadata: Record<string, unknown> = {}) {
  const requests: string[] = []
  const served = await serve(async (request, response) => {
    const issuer = served.url
    const json = (status: number, body: object) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body))
    requests.push(request.url!)
    if (request.method === 'GET')
      return json(200, {
        ...{ issuer, authorization_endpoint: `${issuer}/authorize`, token_endpoint: `${issuer}/token` },
        token_endpoint_auth_methods_supported: ['client_secret_basic', 'client_secret_post'],
        ...metadata,
      })
    const form = new URLSearchParams(await text(request))
    const basic = atob(request.headers.authorization?.slice('Basic '.length) ?? '').split(':')[1]
    if ((takes === 'post' ? form.get('client_secret') : basic) !== 'right')
      return json(401, { error: 'invalid_client' })
    const idToken = await new SignJWT({ nonce: form.get('code'), email: 'a@example.com', email_verified: true })
      .setProtectedHeader({ alg: 'RS256' })
      .setIssuer(issuer)
      .setAudience(CLIENT)
      .setSubject('a')
      .setIssuedAt()
      .setExpirationTime('1h')
      .sign(privateKey)
    json(200, { access_token: 'a', token_type: 'Bearer', id_token: idToken })
  })
  onTestFinished(served.stop)
  return { ...served, requests }
}

function memoryStore() {
  const ids: string[] = []
  const store = {
    isAway: false,
    list: async () => (store.isAway ? Promise.reject(new Error('away')) : ids),
    add: async (id: string) => (store.isAway ? Promise.reject(new Error('away')) : void ids.push(id)),
  }
  return store
}

/** A server, and a browser that keeps its cookies. */
async function startFront(issuer: string, { secret = 'right', settings = {}, revocations = memoryStore() } = {}) {
  const oidc = { issuer, client_id: CLIENT, allowed_domains: ['example.com'], ...settings }
  const env = { TFLEET_SESSION_SECRET: 's'.repeat(32), TFLEET_OIDC_CLIENT_SECRET: secret }
  const access = accessFor('127.0.0.1', configOf({ server: { url: ORIGIN, oidc } }).server, env)
  const app = { isDevelopment: false, handle: async (_, response) => void response.end() } as Backing['app']
  const backing = { app, revocations, whyNotReady: async () => null }
  const listener = await listen(
    '127.0.0.1',
    0,
    frontFor(access, () => backing, pino({ level: 'silent' })),
  )
  onTestFinished(listener.close)

  const jar = new Map<string, string>()
  const cookies = () => [...jar.values()].join('; ')
  const send = async (path: string, method = 'GET', cookie = cookies()) => {
    const answer = await call(listener.url, path, {
      method,
      headers: { host: new URL(ORIGIN).host, origin: ORIGIN, cookie },
    })
    for (const header of answer.headers['set-cookie'] ?? []) {
      if (header.includes('Max-Age=0')) jar.delete(header.split('=')[0])
      else jar.set(header.split('=')[0], header.split(';')[0])
    }
    return answer
  }
  const begin = async (next = '/') => new URL((await send(`/auth/login?next=${next}`)).headers.location!).searchParams
  const finish = (sent: URLSearchParams) => send(`/auth/callback?state=${sent.get('state')}&code=${sent.get('nonce')}`)
  return { send, begin, finish, cookies, signIn: async () => finish(await begin()) }
}

describe('the client secret', () => {
  it.each([
    ['post', {}, 1],
    ['basic', { token_endpoint_auth_methods_supported: ['client_secret_basic'] }, 1],
    ['basic', { token_endpoint_auth_methods_supported: undefined }, 1],
    ['basic', {}, 2],
  ] as const)('reaches a provider that takes %s and says %o', async (takes, metadata, tries) => {
    const provider = await startProvider(takes, metadata)
    const { signIn } = await startFront(provider.url)
    expect([(await signIn()).status, (await signIn()).status]).toEqual([303, 303])
    expect(provider.requests.filter((path) => path === '/token')).toHaveLength(tries + 1)
  })

  it.each([
    [{ secret: 'wrong' }, /refused tfleet&#39;s client secret.*TFLEET_OIDC_CLIENT_SECRET/],
    [{ secret: '' }, /wants a client secret/],
    [{ settings: { client_auth_method: 'client_secret_basic' } }, /sent with client_secret_basic\./],
  ])('is named as the cause with %o, and the link is kept', async (options, cause) => {
    const { begin, finish } = await startFront((await startProvider('post')).url, options)
    const { body } = await finish(await begin('/stacks'))
    expect(body).toMatch(cause)
    expect(body).toContain(encodeURIComponent(`${ORIGIN}/stacks`))
  })
})

it('asks the provider through the proxy', async () => {
  const provider = await startProvider('post')
  const asked: string[] = []
  const proxy = await serve(async (request, response) => {
    const { pathname } = new URL(request.url!)
    asked.push(pathname)
    const { status, headers, body } = await call(provider.url, pathname, {
      ...request,
      headers: request.headers,
      body: await text(request),
    })
    response.writeHead(status!, headers).end(body)
  })
  onTestFinished(proxy.stop)
  vi.stubEnv('http_proxy', proxy.url)
  vi.stubEnv('no_proxy', '')
  expect((await (await startFront(provider.url)).signIn()).status).toBe(303)
  expect(asked).toEqual(['/.well-known/openid-configuration', '/token'])
})

it('brings each of several tabs back to its own link, and keeps their cookies small', async () => {
  const { begin, finish, cookies } = await startFront((await startProvider('post')).url)
  for (let tab = 0; tab < 40; tab++) await begin()
  const [first, second] = [await begin('/first'), await begin('/second')]
  expect(cookies().length).toBeLessThan(4000)
  expect([(await finish(first)).headers.location, (await finish(second)).headers.location]).toEqual([
    `${ORIGIN}/first`,
    `${ORIGIN}/second`,
  ])
})

describe('signing out', () => {
  it('revokes every copy of that session’s cookie on every server, and no other session', async () => {
    const { url } = await startProvider('post')
    const revocations = memoryStore()
    const [one, two] = [await startFront(url, { revocations }), await startFront(url, { revocations })]
    await Promise.all([one.signIn(), two.signIn()])
    const copy = one.cookies()
    const statuses = async () => [
      ...[(await one.send('/api/a', 'GET', copy)).status, (await two.send('/api/a', 'GET', copy)).status],
      (await two.send('/api/a')).status,
    ]
    expect(await statuses()).toEqual([200, 200, 200])
    revocations.isAway = true
    await one.send('/auth/logout', 'POST')
    expect(await statuses()).toEqual([401, 200, 200])
    revocations.isAway = false
    await until('the revocation', async () => (await revocations.list()).length)
    expect(await statuses()).toEqual([401, 401, 200])
  })

  it('lets nobody in on a server that has never learnt who signed out', async () => {
    const revocations = memoryStore()
    const { signIn, send } = await startFront((await startProvider('post')).url, { revocations })
    await signIn()
    revocations.isAway = true
    expect((await send('/api/a')).status).toBe(500)
  })

  it('has the provider ask again, until the next sign-in', async () => {
    const { signIn, send, begin } = await startFront((await startProvider('post')).url)
    await signIn()
    expect((await send('/auth/logout', 'POST')).headers.refresh).toBeUndefined()
    expect((await begin()).get('prompt')).toBe('login')
    await signIn()
    expect((await begin()).get('prompt')).toBeNull()
  })

  it.each([false, true])('goes on to the provider, with a way back only if that is registered: %s', async (returns) => {
    const provider = await startProvider('post', { end_session_endpoint: 'http://127.0.0.1/end' })
    const { signIn, send } = await startFront(provider.url, { settings: { return_after_sign_out: returns } })
    await signIn()
    const { searchParams } = new URL(
      String((await send('/auth/logout', 'POST')).headers.refresh).replace('0; url=', ''),
    )
    expect(Object.fromEntries(searchParams)).toEqual({
      client_id: CLIENT,
      id_token_hint: expect.stringMatching(/^ey/),
      ...(returns && { post_logout_redirect_uri: `${ORIGIN}/auth/signed-out` }),
    })
  })
})
