import { gzipSync } from 'node:zlib'
import { createTar } from 'nanotar'
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { gatherFleet } from '@/lib/scan/gather'
import { assess } from '@/lib/upgrades/assess'
import { describeAdvice, tagTable } from '@/lib/upgrades/binary/tag-table'
import { parseTarget } from '@/lib/upgrades/kinds'
import { useEnvironment } from '../sources/settings'
import { loadConfig, MODULES, writeFleet } from '../support/fleet'
import { makeRepo, serveRepos } from '../support/git'
import { findingsOf, fleetOf, verdictsOf } from '../support/readiness'
import { startRegistry } from '../support/registry-server'
import { temporaryDirectory } from '../support/temporary'
import { adviceOf, bumpsOf, caller, release, resource, sourceAt, together, unit, variable } from './support'

beforeEach(() => void useEnvironment())
afterEach(() => void vi.unstubAllEnvs())

/** Each call scans afresh, with the downloads of the earlier ones. */
function scanner(spec) {
  const [config, cache] = [loadConfig(writeFleet(spec)), temporaryDirectory()]
  return async () => assess(await gatherFleet(config, cache), parseTarget('1.9.8'), config.policy, new Date())
}

const severities = (assessment, name) => findingsOf(assessment, name, 'module-ref').map(({ severity }) => severity)

describe('a git server that is down', () => {
  async function setUp(constraint) {
    const repo = makeRepo()
    repo.release('v1.0.0', release(constraint))
    const server = await serveRepos({ svc: repo })
    onTestFinished(server.stop)
    const config = `modules: { mirrors: { "${MODULES}/": "${server.url}/" } }`
    return { server, scan: scanner(fleetOf({ app: caller(), branch: caller({ ref: 'main' }) }, { config })) }
  }

  it('is a gap for every use, and with an earlier copy only for a branch', async () => {
    const { server, scan } = await setUp('>= 1.0')
    server.mode = 'down'
    expect(verdictsOf(await scan())).toEqual({ app: 'unverified', branch: 'unverified' })
    server.mode = 'up'
    expect(verdictsOf(await scan())).toEqual({ app: 'ready', branch: 'ready' })
    server.mode = 'down'
    const stale = await scan()
    expect(verdictsOf(stale)).toEqual({ app: 'ready', branch: 'unverified' })
    expect(severities(stale, 'app')).toEqual(['note'])
  })

  it('is never taken to have no later tag', async () => {
    const { server, scan } = await setUp('< 1.4')
    await scan()
    server.mode = 'down'
    expect(findingsOf(await scan(), 'app', 'required-version')[0].remedy).toContain('so it may have newer tags')
  })
})

describe('a registry module', () => {
  const SOURCE = 'registry.example.com/acme/svc/aws'
  const sized = (constraint, count) => release(constraint, variable('n') + resource('a', `count = ${count}`))
  const VERSIONS = {
    '1.0.0': sized('< 1.4', 'var.n'),
    '1.1.0': sized('< 1.4', 'var.n'),
    '2.0.0': sized('>= 1.3', 'var.n - 1'),
  }
  const HAS = { inputs: 'n = 2', has: ['a[0]', 'a[1]'] }

  async function setUp() {
    const names = Object.keys(VERSIONS)
    const registry = await startRegistry({
      'acme/svc/aws': Object.fromEntries(names.map((name) => [name, `/${name}.tar.gz`])),
    })
    onTestFinished(registry.stop)
    for (const [version, files] of Object.entries(VERSIONS))
      registry.files[`/${version}.tar.gz`] = gzipSync(
        createTar(Object.entries(files).map(([name, data]) => ({ name, data }))),
      )
    registry.token = 'private-token'
    vi.stubEnv('TF_TOKEN_registry_example_com', registry.token)

    const code = `module "svc" {\n  source = "${SOURCE}"\n  version = "~> 1.0"\n  n = 2\n}\n`
    const exact = unit('exact', HAS)
    const file = 'exact/terragrunt.hcl'
    exact.files[file] = exact.files[file].replace(sourceAt('v1.0.0'), `tfr://${SOURCE}?version=1.0.0`)
    const config = `modules: { registries: { registry.example.com: "${registry.url}" } }`
    return { registry, scan: scanner(together(fleetOf({ app: { ...caller(HAS), code } }), exact, { config })) }
  }

  it('gets the same advice and replay, by a range or through tfr://, but no backport', async () => {
    const assessment = await (await setUp()).scan()
    expect(adviceOf(assessment)).toEqual({ nearest: '2.0.0', latest: '2.0.0' })
    expect(bumpsOf(assessment)).toMatchObject([{ from: '1.1.0', to: '2.0.0', destroys: true }])
    expect(bumpsOf(assessment, 'exact')[0].text).toContain('It would destroy 1 object: `null_resource.a[1]`.')
    expect(tagTable(assessment).map((row) => [row.whyNoBackport, describeAdvice(row, assessment.target)])).toEqual(
      Array(2).fill(['it is a registry module', 'Adopt `2.0.0`, which can destroy 1 object']),
    )
    expect([severities(assessment, 'app'), severities(assessment, 'exact')]).toEqual([['note'], []])
  })

  it('is not taken to lack a version that failed to download', async () => {
    const { registry, scan } = await setUp()
    delete registry.files['/2.0.0.tar.gz']
    expect(findingsOf(await scan(), 'app', 'required-version')[0].remedy).toMatch(/^`2.0.0` could not be read\./)
  })

  it('is a gap in an outage where a range may have moved on', async () => {
    const { registry, scan } = await setUp()
    await scan()
    registry.intercept = (_, response) => response.writeHead(503).end()
    const stale = await scan()
    expect([severities(stale, 'app'), severities(stale, 'exact')]).toEqual([['gap', 'note'], ['note']])
  })
})
