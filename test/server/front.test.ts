import { pino } from 'pino'
import { describe, expect, it, onTestFinished } from 'vitest'
import { accessFor } from '@/lib/access/settings'
import { type Backing, frontFor } from '@/lib/server/front'
import { listen } from '@/lib/server/listener'
import { configOf } from '../sources/settings'
import { call, type Call } from '../support/http'

const TOKEN = 't'.repeat(32)
const HOST = 'tfleet.example.com'
const ENV = { TFLEET_SESSION_SECRET: 's'.repeat(32), TFLEET_API_TOKENS: `${'o'.repeat(32)}, ${TOKEN}` }
/** Answers with the headers that reached it. */
const ECHO: Backing = {
  app: {
    isDevelopment: false,
    handle: async (request, response) => void response.end(JSON.stringify(request.headers)),
  },
  revocations: { list: async () => [], add: async () => {} },
  whyNotReady: async () => null,
}

async function front(server: object, backing: Backing | null = ECHO) {
  const access = accessFor('127.0.0.1', configOf({ server }).server, ENV)
  const listener = await listen(
    '127.0.0.1',
    0,
    frontFor(access, () => backing, pino({ level: 'silent' })),
  )
  onTestFinished(listener.close)
  return Object.assign((path: string, options?: Call) => call(listener.url, path, options), listener)
}

describe('on loopback', () => {
  it.each<[Call['headers'], number]>([
    [{}, 200],
    [{ host: 'localhost:8080', origin: 'http://localhost:8080' }, 200],
    [{ host: '[::1]:3000' }, 200],
    [{ host: 'example.com' }, 403],
    [{ host: 'example.com@localhost' }, 403],
    [{ host: 'localhost.example.com' }, 403],
    [{ origin: 'https://example.com' }, 403],
    [{ host: 'localhost:3000', origin: 'http://localhost:3001' }, 403],
    [{ origin: 'null' }, 403],
  ])('answers %j with %i', async (headers, status) => {
    const ask = await front({})
    for (const method of ['GET', 'POST']) expect((await ask('/api/v1/scans', { method, headers })).status).toBe(status)
  })

  it("gives each page a policy with a nonce of its own, and drops a client's own claims", async () => {
    const ask = await front({})
    const forged = { headers: { 'x-nonce': 'mine', 'x-tfleet-user': 'admin', 'x-tfleet-sign-out': '1' } }
    const [first, second] = [await ask('/', forged), await ask('/')]
    const seen = JSON.parse(first.body)
    expect(first.headers['content-security-policy']).toContain(`script-src 'self' 'nonce-${seen['x-nonce']}';`)
    expect(seen['x-nonce']).not.toBe(JSON.parse(second.body)['x-nonce'])
    expect(Object.keys(seen).filter((name) => name.startsWith('x-tfleet'))).toEqual([])
  })

  it('refuses a large body unread, and a path that is not one', async () => {
    const ask = await front({})
    expect((await ask('/api/v1/migrations', { method: 'POST', headers: { 'content-length': 1e9 } })).status).toBe(413)
    expect((await ask(`${ask.url}/`)).status).toBe(400)
  })

  it('names a port that is taken', async () => {
    await expect(listen('127.0.0.1', (await front({})).port, () => {})).rejects.toThrow('the port is in use')
  })
})

describe('the probes', () => {
  it.each<[Backing | null, number[]]>([
    [null, [200, 503]],
    [{ ...ECHO, whyNotReady: async () => 'away' }, [200, 503]],
    [ECHO, [200, 200]],
  ])('tell a live server from a ready one, under any host name', async (backing, statuses) => {
    const ask = await front({}, backing)
    const headers = { host: '10.0.0.7:3000' }
    expect([(await ask('/api/health', { headers })).status, (await ask('/api/ready', { headers })).status]).toEqual(
      statuses,
    )
  })
})

describe('behind a trusted proxy', () => {
  const behind = (addresses: string[]) =>
    front({ url: `https://${HOST}`, trusted_proxy: { user_header: 'X-User', addresses } })
  const headers = { host: HOST, 'x-user': 'user@example.com' }

  it('believes the header only from the proxy, and only once', async () => {
    const ask = await behind(['127.0.0.0/8'])
    const admitted = await ask('/', { headers })
    expect(JSON.parse(admitted.body)['x-tfleet-user']).toBe('user%40example.com')
    expect(admitted.headers['strict-transport-security']).toBeDefined()
    expect((await ask('/', { headers: { host: HOST } })).status).toBe(401)
    expect((await ask('/', { headers: { ...headers, 'x-user': ['admin', 'user'] } })).status).toBe(401)
    expect((await ask('/', { headers: { ...headers, host: 'example.org' } })).status).toBe(403)
    expect((await (await behind(['10.0.0.0/8', '::2']))('/', { headers })).status).toBe(403)
  })

  it('takes an action only from its own pages', async () => {
    const ask = await behind(['127.0.0.1'])
    const post = async (more: object) =>
      (await ask('/api/v1/scans', { method: 'POST', headers: { ...headers, ...more } })).status
    expect([
      await post({ origin: `https://${HOST}` }),
      await post({ origin: 'https://example.org' }),
      await post({}),
    ]).toEqual([200, 403, 403])
  })

  it('lets a token call the API from anywhere, and nothing else', async () => {
    const ask = await behind(['10.0.0.1'])
    const withToken = (path: string, token: string) =>
      ask(path, { method: 'POST', headers: { authorization: `Bearer ${token}` } })
    expect(JSON.parse((await withToken('/api/v1/scans', TOKEN)).body)['x-tfleet-user']).toBe('API%20token%202')
    for (const path of ['/stacks', '/api/../stacks']) expect((await withToken(path, TOKEN)).status).toBe(403)
    expect((await withToken('/api/v1/scans', `${TOKEN}x`)).status).toBe(403)
  })
})

it('explains an identity provider that is down, and still serves tokens', async () => {
  const oidc = { issuer: 'http://127.0.0.1:1', client_id: 'tfleet', allowed_groups: ['platform'] }
  const ask = await front({ url: `https://${HOST}`, oidc })
  expect(await ask('/auth/login', { headers: { host: HOST } })).toMatchObject({
    status: 502,
    body: expect.stringContaining('Sign-in failed'),
  })
  expect((await ask('/api/v1/report', { headers: { authorization: `Bearer ${TOKEN}` } })).status).toBe(200)
})
