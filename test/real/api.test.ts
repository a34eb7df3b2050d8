import getPort from 'get-port'
import { afterAll, beforeAll, describe, expect, it } from 'vitest'
import { PUBLIC_ROUTES } from '@/lib/server/front'
import { pullRequest } from '../gate/support'
import { tfleet } from '../support/cli'
import { writeFleet } from '../support/fleet'
import { call } from '../support/http'
import { bodySchemaOf, documentedRoutes } from '../support/openapi'
import { type Postgres, startPostgres } from '../support/postgres'
import { fleetOf, VALIDATION } from '../support/readiness'
import { appRoutes } from '../support/routes'
import { type Server, startServer } from '../support/server'

const TOKEN = 't'.repeat(32)
const STACKS = { app: { version: '1.3.9', reads: ['network'] }, network: { version: '1.5.7', code: VALIDATION } }
const NAME = 'Q1/50% ü & more'

let postgres: Postgres
let server: Server
let env: Record<string, string>

beforeAll(async () => {
  postgres = await startPostgres()
  const port = await getPort({ host: '127.0.0.1' })
  const config = `target: 1.9.8
server:
  url: http://127.0.0.1:${port}
  oidc: { issuer: "http://127.0.0.1:1", client_id: tfleet, allowed_groups: [platform] }`
  env = {
    DATABASE_URL: await postgres.createDatabase(),
    TFLEET_API_TOKENS: TOKEN,
    TFLEET_SESSION_SECRET: 's'.repeat(32),
  }
  server = await startServer(['--config', writeFleet(fleetOf(STACKS, { config })), '--port', String(port)], { env })
})
afterAll(async () => {
  await server?.stop()
  await postgres.stop()
})

describe('without sign-in', () => {
  const routes = [...appRoutes(), { method: 'GET', path: '/icon.svg' }, { method: 'GET', path: '/_next/image?url=/' }]

  it('finds the pages and the API', () => {
    expect(routes.map(({ path }) => path)).toEqual(expect.arrayContaining(['/', '/stacks/{id}', '/api/v1/report']))
  })

  it.each(routes)('$method $path gives nothing', async ({ method, path }) => {
    const ask = (headers: object) =>
      call(server.url, path.replace(/\{\w+\}/, 'x'), { method, headers: { origin: server.url, ...headers } })
    const forged = [
      {},
      { authorization: `Bearer ${'x'.repeat(32)}` },
      { cookie: 'tfleet-session=e30.e30.' },
      { rsc: '1', 'x-tfleet-user': 'admin', 'x-middleware-subrequest': 'middleware' },
    ]
    for (const headers of forged) expect((await ask(headers)).status).toBe(401)
    const inBrowser = await ask({ accept: 'text/html' })
    if (method === 'GET') expect(inBrowser.headers.location).toMatch(/^\/auth\/login\?next=/)
    else expect(inBrowser.status).toBe(401)
  })

  it('gives only the probes, and lets no upgrade past', async () => {
    for (const path of PUBLIC_ROUTES) expect((await call(server.url, path)).body).toBe('{"status":"ok"}')
    await call(server.url, '/api/v1/scans', { headers: { authorization: `Bearer ${TOKEN}` } })
    expect((await call(server.url, '/', { headers: { connection: 'upgrade', upgrade: 'websocket' } })).status).toBe(401)
    expect((await call(server.url, '/api/health/../v1/report')).status).toBe(401)
  })
})

describe('with a token', () => {
  const called = new Set<string>()

  /** Holds every JSON answer to the OpenAPI document. */
  async function api(route: string, { query = '', value = '', body = undefined as unknown } = {}) {
    const [method = '', path = ''] = route.split(' ')
    called.add(route)
    const response = await fetch(`${server.url}${path.replace(/\{\w+\}/, encodeURIComponent(value))}?${query}`, {
      method,
      headers: { authorization: `Bearer ${TOKEN}` },
      body: typeof body === 'object' ? JSON.stringify(body) : (body as string),
    })
    const text = await response.text()
    const json = response.headers.get('content-type')?.includes('json') ? JSON.parse(text) : null
    if (json) bodySchemaOf({ method, path }, response.status).parse(json)
    return { status: response.status, headers: response.headers, text, json }
  }

  it('gives the report that the command gives', async () => {
    const { json } = await api('GET /api/v1/report', { query: 'target=1.7' })
    const printed = await tfleet(['report', '--target', '1.7', '--format', 'json'], { env })
    expect(json).toEqual({ ...JSON.parse(printed.stdout), generatedAt: expect.any(String) })
    expect(json.stacks).toMatchObject([{ verdict: 'ready' }, { verdict: 'blocked' }])
    const download = await api('GET /api/v1/report', { query: 'format=md&download=1' })
    expect(download.headers.get('content-disposition')).toBe('attachment; filename="tfleet-1.9.8.md"')
  })

  it.each(['target=banana', 'format=pdf', 'verdict=fine', 'stack=%00', 'wave=9', 'verdcit=ready', 'scan=last'])(
    'explains ?%s',
    async (query) => {
      expect((await api('GET /api/v1/report', { query })).status).toBe(400)
    },
  )

  it('saves, exports, follows and deletes a migration', async () => {
    const save = async (body: unknown) => (await api('POST /api/v1/migrations', { body })).status
    expect(await save({ name: NAME, target: '1.7' })).toBe(201)
    expect(await save({ name: NAME, target: '1.9' })).toBe(409)
    for (const body of [
      '{',
      [],
      { name: ' ', target: '1.9' },
      { name: '..', target: '1.9' },
      { name: 'x', target: 'y' },
    ])
      expect(await save(body)).toBe(400)
    expect((await api('GET /api/v1/migrations')).json.migrations).toMatchObject([
      { name: NAME, createdBy: 'API token 1' },
    ])
    expect((await api('GET /api/v1/migrations/{name}', { value: NAME })).json.plan.target).toBe('1.7.5')
    const following = { query: `migration=${encodeURIComponent(NAME)}` }
    expect((await api('GET /api/v1/report', following)).json.target).toBe('1.7.5')
    expect((await api('DELETE /api/v1/migrations/{name}', { value: NAME })).status).toBe(204)
    expect((await api('GET /api/v1/report', following)).status).toBe(404)
  })

  it('scans on demand', async () => {
    const { status, json } = await api('POST /api/v1/scans')
    expect(status).toBe(202)
    await expect
      .poll(async () => (await api('GET /api/v1/scans')).json.scans[0], { timeout: 120_000 })
      .toMatchObject({ id: json.id, status: 'succeeded', trigger: 'request', statesRead: 0 })
  })

  it('gives a pull request’s gate the states and the readers', async () => {
    expect((await api('GET /api/v1/summaries')).json.states).toHaveLength(2)
    const { root } = pullRequest({ files: fleetOf(STACKS).files }, { 'network/.terraform-version': '1.9.8' })
    const check = (token: string) =>
      tfleet(['check', '--state', server.url, '--base', 'HEAD'], { cwd: root, env: { TFLEET_API_TOKEN: token } })
    expect(await check(TOKEN)).toMatchObject({ code: 1, stdout: expect.stringContaining('app on 1.3.9 cannot read') })
    expect(await check('x'.repeat(32))).toMatchObject({ code: 2, stderr: expect.stringContaining('refuses') })
  })

  it('searches, and draws the graph', async () => {
    const [{ id }] = (await api('GET /api/v1/search', { query: 'q=netw' })).json.stacks
    expect((await api('GET /api/v1/graph')).json.edges).toMatchObject([{ health: 'blocking' }])
    expect((await api('GET /api/v1/graph/stacks/{id}', { value: id })).json.whatIf.impacts).toMatchObject([
      { outcome: 'breaks' },
    ])
  })

  it('answers only from the scan that a caller names', async () => {
    const { scan } = (await api('GET /api/v1/status')).json
    expect((await api('GET /api/v1/report', { query: `scan=${scan}` })).status).toBe(200)
    for (const route of ['report', 'graph', 'search', 'upgrades'])
      expect((await api(`GET /api/v1/${route}`, { query: `scan=${scan - 1}` })).status).toBe(409)
  })

  it('lists what is behind', async () => {
    expect((await api('GET /api/v1/upgrades')).json.upgrades).toMatchObject([
      { name: 'Terraform', behind: 2, ready: 1 },
    ])
    expect((await api('GET /api/v1/upgrades', { query: 'name=nothing' })).status).toBe(404)
  })

  it('gives metrics, and logs as JSON', async () => {
    const { text } = await api('GET /api/metrics')
    expect(text).toContain('tfleet_stacks{version="1.5.7",verdict="blocked",target="1.9.8"} 1')
    expect(text).toContain('tfleet_source_failing{source="live"} 0')
    expect(text).toMatch(/^tfleet_scan_age_seconds \d+$/m)
    const logged = (server.output.stderr.match(/^\{.*/gm) ?? []).map((line) => JSON.parse(line))
    expect(logged).toContainEqual(
      expect.objectContaining({ msg: 'action', path: '/api/v1/scans', user: 'API token 1' }),
    )
    expect(server.output.stderr).not.toContain(TOKEN)
    expect(server.output.stdout).toBe(`tfleet is at ${server.url}\n`)
  })

  it('has now called every documented route', async () => {
    for (const path of PUBLIC_ROUTES) await api(`GET ${path}`)
    expect([...called].sort()).toEqual(
      documentedRoutes()
        .map(({ method, path }) => `${method} ${path}`)
        .sort(),
    )
  })
})
