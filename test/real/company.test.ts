import { hash } from 'node:crypto'
import { chmodSync } from 'node:fs'
import { devNull } from 'node:os'
import { delimiter, dirname, join } from 'node:path'
import { CreateBucketCommand, PutObjectCommand } from '@aws-sdk/client-s3'
import getPort from 'get-port'
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { causeOfFailure, IdentityProvider } from '@/lib/access/identity-provider'
import type { OidcSettings } from '@/lib/access/settings'
import type { Report } from '@/lib/reports/json-schema'
import { openDatabase } from '@/lib/store/open'
import { revokedSessions, revokeSession } from '@/lib/store/revoked-sessions'
import { configOf } from '../sources/settings'
import { tfleet } from '../support/cli'
import { behindTls, privateCa, startPgBouncer, startProxy, startSshd } from '../support/company'
import { makeRepo, serveRepos } from '../support/git'
import { query, startPostgres } from '../support/postgres'
import { backendOf, fleetOf, stateOf } from '../support/readiness'
import { serve, startRegistry } from '../support/registry-server'
import { startS3Stub } from '../support/s3-stub'
import { startSeaweed } from '../support/seaweed'
import { startServer } from '../support/server'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { toolPath } from '../support/tools'
import { until } from '../support/until'

const certificates = privateCa()
const NO_SETTINGS = {
  ...{ https_proxy: undefined, http_proxy: undefined, no_proxy: undefined, NO_PROXY: undefined },
  ...{ HTTPS_PROXY: undefined, HTTP_PROXY: undefined, REQUESTS_CA_BUNDLE: undefined, TF_CLI_CONFIG_FILE: undefined },
  ...{ AWS_CONFIG_FILE: devNull, AWS_SHARED_CREDENTIALS_FILE: devNull, GIT_CONFIG_GLOBAL: devNull },
}
const run = (args: string[], env: object, cwd?: string) =>
  tfleet(args, { cwd, env: { ...NO_SETTINGS, HOME: temporaryDirectory(), ...env } })
const fileWith = (text: string) => join(writeFiles(temporaryDirectory(), { file: text }), 'file')

let proxy: Awaited<ReturnType<typeof startProxy>>
let sshd: Awaited<ReturnType<typeof startSshd>>
let postgres: Awaited<ReturnType<typeof startPostgres>>
let bouncer: Awaited<ReturnType<typeof startPgBouncer>>
beforeAll(async () => {
  ;[proxy, sshd, postgres] = await Promise.all([startProxy(), startSshd(), startPostgres()])
  bouncer = await startPgBouncer(await postgres.createDatabase(), certificates)
})
afterAll(async () => {
  for (const server of [proxy, sshd, bouncer]) server?.stop()
  await postgres?.stop()
})

async function newYorkDatabase() {
  const direct = await postgres.createDatabase()
  await query(direct, `ALTER DATABASE ${new URL(direct).pathname.slice(1)} SET timezone = 'America/New_York'`)
  return { direct, pooled: `${bouncer.through(direct)}?sslmode=require&sslrootcert=${certificates.ca}` }
}

it('scans through a proxy, from S3 with a private CA, into Postgres behind PgBouncer with TLS, with a repo over SSH', async () => {
  const seaweed = await startSeaweed(certificates)
  onTestFinished(seaweed.stop)
  const { files, states } = fleetOf({ net: '1.5.7', app: { version: '1.5.7', reads: ['net'] } })
  await seaweed.client.send(new CreateBucketCommand({ Bucket: 'states' }))
  for (const [Key, Body] of Object.entries(states!))
    await seaweed.client.send(new PutObjectCommand({ Bucket: 'states', Key, Body: String(Body) }))
  const { direct, pooled } = await newYorkDatabase()
  const env = {
    HTTPS_PROXY: proxy.url,
    AWS_CA_BUNDLE: certificates.ca,
    AWS_ENDPOINT_URL: seaweed.secureEndpoint,
    AWS_ACCESS_KEY_ID: seaweed.accessKey,
    AWS_SECRET_ACCESS_KEY: seaweed.secretKey,
    DATABASE_URL: pooled,
    GIT_SSH_COMMAND: sshd.command(),
  }
  const started = new Date()
  const scan = await run(['scan', '--repo', sshd.urlOf(makeRepo(files).directory), '--state', 's3://states'], env)
  expect(scan.code, scan.stderr).toBe(0)
  expect(scan.stderr).not.toMatch(/warning|hunter2/i)
  expect(proxy.requestsFor(seaweed.secureEndpoint)).toBeGreaterThan(0)

  const report: Report = JSON.parse((await run(['report', '--target=1.9.8', '--format=json'], env)).stdout)
  expect(report.stacks.map(({ name, verdict }) => `${name} ${verdict}`)).toEqual(['app ready', 'net ready'])
  expect(report.edges).toHaveLength(1)
  const [times] = await query(direct, 'SELECT requested_at, started_at, finished_at FROM scans')
  for (const time of Object.values<Date>(times)) expect(time >= started && time <= new Date(), String(time)).toBe(true)
})

describe('Postgres', () => {
  it.each(['direct', 'pooled'] as const)('keeps times right in a New York session, %s', async (way) => {
    const urls = await newYorkDatabase()
    const { db, close } = await openDatabase({ kind: 'server', url: urls[way] })
    onTestFinished(close)
    // Both are 01:30 in New York, on the night that its clocks go back. The name must stay text.
    const times = ['2025-11-02T05:30:00.123Z', '2025-11-02T06:30:00.000Z'].map((text) => new Date(text))
    const rows = times.map((createdAt, index) => ({ name: `2025-01-0${index + 1} 00:00:00`, createdAt }))
    await db.savedMigration.create({ data: { ...rows[0], target: '', content: {} } })
    await db.$transaction((tx) => tx.savedMigration.create({ data: { ...rows[1], target: '', content: {} } }))
    expect(await query(urls.direct, 'SELECT name, created_at AS "createdAt" FROM saved_migrations')).toEqual(rows)
    const select = { name: true, createdAt: true }
    expect(await db.savedMigration.findMany({ select, where: { createdAt: { in: times } } })).toEqual(rows)
    expect(await db.$queryRaw`SELECT created_at FROM saved_migrations WHERE created_at > ${times[0]}`).toEqual([
      { created_at: times[1] },
    ])

    await revokeSession(db, 'live', new Date(Date.now() + 600_000))
    await revokeSession(db, 'expired', new Date(Date.now() - 1000))
    expect(await revokedSessions(db)).toEqual(['live'])
  })

  it('serves, and has its worker scan again on request, through PgBouncer', async () => {
    const repo = writeFiles(temporaryDirectory(), {
      'app/main.tf': backendOf('app'),
      'atlantis.yaml': 'projects: [{ dir: ap, terraform_version: 1.5.7 }]',
    })
    const env = { ...NO_SETTINGS, DATABASE_URL: (await newYorkDatabase()).pooled }
    const server = await startServer(['--repo', repo, '--offline'], { env })
    onTestFinished(async () => void (await server.stop()))
    const metrics = async () => (await fetch(`${server.url}/api/metrics`)).text()
    await until('the first scan', async () => (await metrics()).includes('kind="unused-setting"} 1'))
    expect(Number(/^tfleet_scan_age_seconds (\S+)/m.exec(await metrics())?.[1])).toBeLessThan(600)

    writeFiles(repo, { 'atlantis.yaml': 'projects: [{ dir: app, terraform_version: 1.5.7 }]' })
    await fetch(`${server.url}/api/v1/scans`, { method: 'POST', headers: { origin: server.url } })
    await until('the second scan', async () => (await metrics()).includes('version="1.5.7"'))
    expect(await metrics()).not.toContain('kind="unused-setting"} 1')
    expect(server.output.stderr).not.toMatch(/error|hunter2/i)
  })

  it('goes on verifying, and names the setting that fixes each refusal', async () => {
    const url = bouncer.through(await postgres.createDatabase())
    const outcome = (address: string) =>
      openDatabase({ kind: 'server', url: address }).then(
        ({ close }) => close().then(() => 'connected'),
        (error: Error) => error.message,
      )
    const byName = url.replace('127.0.0.1', 'localhost')
    const trusted = `sslrootcert=${certificates.ca}`
    const cases: [string, RegExp][] = [
      [url, /add sslmode=verify-full/],
      [`${url}?sslmode=require`, /not trusted .* Add sslrootcert=FILE/],
      [`${url}?sslmode=verify-ca&sslrootcert=system`, /not trusted/],
      [`${url}?sslmode=require&sslrootcert=${privateCa().ca}`, /not trusted/],
      [`${url}?sslmode=require&sslrootcert=/missing.pem`, /which sslrootcert names: it does not exist/],
      [`${url}?sslmode=verify-full&${trusted}`, /^connected/],
      [`${byName}?sslmode=require&${trusted}`, /another host name.*sslmode=verify-ca/],
      [`${byName}?sslmode=verify-ca&${trusted}`, /^connected/],
    ]
    for (const [address, expected] of cases) expect(await outcome(address), address).toMatch(expected)
  })
})

describe('AWS', () => {
  async function secureStub() {
    const stub = await startS3Stub({ 'a.tfstate': stateOf('a', '1.5.7') })
    const front = await behindTls(stub.url, certificates)
    onTestFinished(() => Promise.all([stub.stop(), front.stop()]).then(() => {}))
    const check = (env: object, source = {}) => {
      const config = fileWith(JSON.stringify({ states: [{ source: 's3://states', ...source }] }))
      const settings = { ...stub.env, AWS_ENDPOINT_URL: front.url, ...env }
      return run(['check', '--config', config, '--target=1.9.8', '--offline'], settings)
    }
    return { stub, url: front.url, check }
  }

  it('takes the CA from a profile, also for STS, and names the setting when there is none', async () => {
    const { stub, check, url } = await secureStub()
    const role = 'arn:aws:iam::123456789012:role/reader'
    const profiles = [
      `[profile keys]\naws_access_key_id = a\naws_secret_access_key = b`,
      `[profile reader]\nrole_arn = ${role}\nsource_profile = keys\nca_bundle = ${certificates.ca}`,
    ]
    const env = { AWS_CONFIG_FILE: fileWith(profiles.join('\n')), HTTPS_PROXY: proxy.url }
    const { code, stderr } = await check(env, { profile: 'reader', role_arn: `${role}-2` })
    expect(code, stderr).toBe(0)
    expect(stub.requests.map(({ kind }) => kind)).toEqual(['assume-role', 'assume-role', 'list', 'get'])
    expect(proxy.requestsFor(url)).toBeGreaterThan(0)

    for (const source of [{}, { role_arn: role }])
      expect((await check({}, source)).stderr).toMatch(/not trusted .* Set AWS_CA_BUNDLE, or ca_bundle/)
    expect((await check({ AWS_CA_BUNDLE: '/missing.pem' })).stderr).toContain('which AWS_CA_BUNDLE names')
  })

  it('gets the credentials of an SSO profile through the proxy, with the private CA', async () => {
    const { stub, check } = await secureStub()
    const expiration = Date.now() + 3_600_000
    const roleCredentials = { accessKeyId: 'sso-key', secretAccessKey: 'b', sessionToken: 'c', expiration }
    const portal = await serve((_, response) => response.end(JSON.stringify({ roleCredentials })))
    const front = await behindTls(portal.url, certificates)
    onTestFinished(() => Promise.all([portal.stop(), front.stop()]).then(() => {}))
    const token = { accessToken: 'token', expiresAt: new Date(expiration) }
    const HOME = writeFiles(temporaryDirectory(), {
      [`.aws/sso/cache/${hash('sha1', 'corp')}.json`]: JSON.stringify(token),
      config: [
        '[default]\nsso_session = corp\nsso_account_id = 123456789012\nsso_role_name = reader',
        `[sso-session corp]\nsso_start_url = ${front.url}\nsso_region = eu-west-1`,
      ].join('\n'),
    })
    const { code, stderr } = await check({
      ...{ HOME, AWS_CONFIG_FILE: join(HOME, 'config'), AWS_ACCESS_KEY_ID: undefined },
      ...{ AWS_ENDPOINT_URL_SSO: front.url, AWS_CA_BUNDLE: certificates.ca, HTTPS_PROXY: proxy.url },
    })
    expect(code, stderr).toBe(0)
    expect(stub.requests[0]?.headers.authorization).toContain('Credential=sso-key/')
    expect(proxy.requestsFor(front.url)).toBeGreaterThan(0)
  })

  it('sends STS through the proxy, heeds NO_PROXY, and blames the proxy for its own refusals', async () => {
    const { stub, check, url } = await secureStub()
    const env = { AWS_CA_BUNDLE: certificates.ca, HTTPS_PROXY: proxy.url }
    expect((await check({ ...env, NO_PROXY: '127.0.0.0/8' })).code).toBe(0)
    expect(proxy.requestsFor(url)).toBe(0)
    const plainSts = { ...env, AWS_ENDPOINT_URL_STS: stub.url, HTTP_PROXY: proxy.url }
    expect((await check(plainSts, { role_arn: 'arn:aws:iam::123456789012:role/reader' })).code).toBe(0)
    expect(proxy.requestsFor(stub.url)).toBe(1)

    const closed = `127.0.0.1:${await getPort({ host: '127.0.0.1' })}`
    const refusals = await Promise.all([
      check({ ...env, HTTPS_PROXY: proxy.url.replace('staff:hunter2@', '') }),
      check({ ...env, AWS_ENDPOINT_URL: url.replace('127.0.0.1', 'localhost') }),
      check({ ...env, HTTPS_PROXY: `staff:hunter2@${closed}` }),
    ])
    expect(refusals.map(({ stderr }) => stderr)).toEqual([
      expect.stringContaining('wants a login (407). Give a right one in HTTPS_PROXY'),
      expect.stringMatching(/did not connect to localhost:\d+ \(403\)/),
      expect.stringContaining(`the proxy ${closed} cannot be reached (ECONNREFUSED)`),
    ])
    expect(JSON.stringify(refusals)).not.toContain('hunter2')
  })
})

it.each([process.execPath, toolPath('node-lts', 'node')])(
  'reaches a registry through the proxy, on %s',
  async (node) => {
    const modules = makeRepo({ 'main.tf': '' })
    const registry = await startRegistry({ 'acme/vpc/aws': { '1.0.0': 'git::https://git.example.com/vpc.git' } })
    const front = await behindTls(registry.url, certificates)
    onTestFinished(() => Promise.all([registry.stop(), front.stop()]).then(() => {}))
    const problemsWith = async (url: string, env: object) => {
      const settings = {
        registries: { 'example.com': url },
        mirrors: { 'https://git.example.com/vpc.git': modules.directory },
      }
      const cwd = writeFiles(temporaryDirectory(), {
        'tfleet.yaml': JSON.stringify({ repos: ['live'], modules: settings }),
        'live/main.tf': `${backendOf('a')}module "a" {\n  source = "example.com/acme/vpc/aws"\n}\n`,
      })
      const options = { cwd, node, env: { ...NO_SETTINGS, HOME: cwd, ...env } }
      const report: Report = JSON.parse((await tfleet(['check', '--target=1.9.8', '--format=json'], options)).stdout)
      return report.problems.flatMap(({ kind, message }) => (kind === 'unread-module' ? message : [])).join()
    }
    const trusted = { NODE_EXTRA_CA_CERTS: certificates.ca }
    expect(await problemsWith(front.url, { ...trusted, https_proxy: proxy.url })).toBe('')
    expect(await problemsWith(registry.url, { HTTP_PROXY: proxy.url })).toBe('')
    expect([front, registry].map(({ url }) => proxy.requestsFor(url) > 0)).toEqual([true, true])
    expect(await problemsWith(front.url, { HTTPS_PROXY: proxy.url })).toContain('Set NODE_EXTRA_CA_CERTS')
    const noLogin = proxy.url.replace('staff:hunter2@', '')
    expect(await problemsWith(front.url, { ...trusted, HTTPS_PROXY: noLogin })).toContain('wants a login (407)')
  },
)

it('names the setting for an identity provider whose CA is private', async () => {
  const front = await behindTls(proxy.url, certificates)
  onTestFinished(front.stop)
  const oidc = { issuer: front.url, client_id: 'tfleet', allowed_domains: ['example.com'] }
  const settings = { ...configOf({ server: { url: 'https://tfleet.example.com', oidc } }).server.oidc } as OidcSettings
  const asked = new IdentityProvider(settings, '').endSessionUrl(undefined, undefined)
  expect(await asked.catch(causeOfFailure)).toMatch(/not trusted .* Set NODE_EXTRA_CA_CERTS/)
})

describe('git', () => {
  const repo = () => makeRepo({ 'main.tf': backendOf('a') })
  const check = (url: string, env: object) => run(['check', '--repo', url, '--target=1.9.8', '--offline'], env)

  it('says what to do about an unknown host key, a changed one, and a refused key', async () => {
    const url = sshd.urlOf(repo().directory)
    const commands = [sshd.command('unknown'), sshd.command('changed'), sshd.command('known', 'stranger')]
    const outcomes = await Promise.all(commands.map((command) => check(url, { GIT_SSH_COMMAND: command })))
    expect(outcomes).toMatchObject([
      { code: 2, stderr: expect.stringMatching(/Host key verification failed\. Add the host's key to known_hosts/) },
      { code: 2, stderr: expect.stringContaining('not the one in known_hosts') },
      { code: 2, stderr: expect.stringMatching(/Permission denied \(publickey\)\. Give ssh a key/) },
    ])
  })

  it.each([
    ['the system’s git', process.env.PATH],
    ['a current git', dirname(toolPath('git', 'git')) + delimiter + process.env.PATH],
  ])('takes a login from GIT_ASKPASS, and a private CA, with %s', async (_, PATH) => {
    const server = await serveRepos({ live: repo() })
    const front = await behindTls(server.url, certificates)
    onTestFinished(() => Promise.all([server.stop(), front.stop()]).then(() => {}))
    server.login = 'hunter2:hunter2'
    const askPass = fileWith('#!/bin/sh\necho hunter2\n')
    chmodSync(askPass, 0o755)
    const url = `${front.url}/live.git`
    const env = { PATH, GIT_SSL_CAINFO: certificates.ca, HTTPS_PROXY: proxy.url, GIT_ASKPASS: askPass }
    const { code, stderr } = await check(url, env)
    expect(code, stderr).toBe(0)
    expect((await check(url, { ...env, GIT_ASKPASS: undefined })).stderr).toContain('it asks for credentials')
    expect((await check(url, { ...env, GIT_SSL_CAINFO: undefined })).stderr).toContain('set GIT_SSL_CAINFO')
  })
})
