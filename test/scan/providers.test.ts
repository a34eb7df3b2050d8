import { rmSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it, onTestFinished } from 'vitest'
import { FleetView, newestProviderVersion } from '@/lib/analysis'
import { gatherFleet } from '@/lib/scan/gather'
import { tfleet } from '../support/cli'
import { loadConfig, writeFleet } from '../support/fleet'
import { lockedAt, needs, OPTIONAL, schemaJson } from '../support/providers'
import { fleetOf, scanStacks, verdictsOf } from '../support/readiness'
import { startRegistry } from '../support/registry-server'
import { temporaryDirectory } from '../support/temporary'

const record = (name: string) => lockedAt('acme/zone@1.0.0', `resource "zone_record" "a" {\n  ${name} = "a"\n}\n`)
const STACKS = { old: record('ttl'), sound: record('name') }
const SCHEMA = schemaJson('acme/zone', { zone_record: { name: OPTIONAL } })

describe('a given schema', () => {
  const scanWith = (schema: string | Buffer, key = 'acme/zone@2.0.0') =>
    scanStacks(STACKS, { files: { 'zone.json': schema }, config: `provider_schemas: { ${key}: live/zone.json }` })

  it.each([SCHEMA, `\uFEFF${JSON.stringify(JSON.parse(SCHEMA), null, 2).replaceAll('\n', '\r\n')}`])(
    'adds a provider and its version',
    async (schema) => {
      const { assess } = await scanWith(schema)
      expect(verdictsOf(assess('acme/zone@latest'))).toEqual({ old: 'needs-work', sound: 'ready' })
    },
  )

  it.each([
    ['', 'it is empty'],
    [SCHEMA.slice(0, 80), 'not JSON, or it is cut off'],
    [Buffer.from(`\uFEFF${SCHEMA}`, 'utf16le'), 'save it as UTF-8'],
    ['{"version":4,"resources":[]}', 'it lists no provider schemas'],
    [schemaJson('acme/other', {}), 'has no schema of acme/zone. It has acme/other.'],
    [schemaJson('acme/zone', { zone_record: { name: { required: 'yes' } } }), 'name.required" is malformed'],
    ['['.repeat(100_000), 'nested too deeply'],
  ])('is refused with its cause (%#)', async (schema, cause) => {
    await expect(scanWith(schema)).rejects.toThrow(cause)
  })

  it('needs a full version', async () => {
    await expect(scanWith(SCHEMA, 'acme/zone@2')).rejects.toThrow(/tfleet\.yaml:\d+.*full version/)
  })

  it('comes from the flag too, and stays in the database for reports', async () => {
    const cwd = dirname(writeFleet(fleetOf(STACKS)))
    writeFileSync(join(cwd, 'zone.json'), SCHEMA)
    const flag = ['--provider-schema', 'acme/zone@2.0.0=zone.json']
    const verdictsBy = async (...args: string[]) => {
      const { stdout } = await tfleet([...args, '--target', 'acme/zone@2', '--format', 'json'], { cwd })
      return JSON.parse(stdout).stacks.map(({ verdict }) => verdict)
    }
    expect(await verdictsBy('check', ...flag)).toEqual(['needs-work', 'ready'])
    await tfleet(['scan', ...flag], { cwd })
    expect(await tfleet(['scan', '--provider-schema', 'acme/zone@2.0.0=gone.json'], { cwd })).toMatchObject({
      code: 2,
      stderr: expect.stringContaining('Cannot read the provider schema'),
    })
    expect(await verdictsBy('report')).toEqual(['needs-work', 'ready'])
    await tfleet(['scan'], { cwd })
    expect(await verdictsBy('report')).toEqual(['unverified', 'unverified'])
  })
})

describe('the newest version', () => {
  async function withRegistry(more = '') {
    const registry = await startRegistry()
    onTestFinished(() => registry.stop())
    const versions = ['6.50.1', '6.9.0', '7.0.0-beta1', '6.50.0', 'soon'].map((version) => ({
      version,
      protocols: ['6.0'],
    }))
    registry.files['/.well-known/terraform.json'] = Buffer.from('{"providers.v1":"/v1/providers/"}')
    registry.files['/v1/providers/hashicorp/aws/versions'] = Buffer.from(JSON.stringify({ versions }))
    const config = `modules: { registries: { registry.terraform.io: "${registry.url}" }${more} }`
    return {
      registry,
      file: writeFleet(fleetOf({ app: lockedAt('5.100.0'), other: lockedAt('random@3.6.0') }, { config })),
    }
  }

  async function viewOf(file: string) {
    const config = loadConfig(file)
    return new FleetView(await gatherFleet(config, temporaryDirectory()), config.policy, new Date())
  }

  it('comes from the registry, and from lock files for a provider that it lacks', async () => {
    const view = await viewOf((await withRegistry()).file)
    expect(['aws', 'random'].map((name) => newestProviderVersion(view, `hashicorp/${name}`))).toEqual([
      '6.50.1',
      '3.6.0',
    ])
    expect(view.providers.protocolOf('hashicorp/aws', '6.50.0')).toBe(6)
    expect(view.fleet.sources.map(({ error }) => error)).toEqual([null, null])
  })

  it('is not asked for offline, nor by a check of a binary target', async () => {
    const [offline, online] = [await withRegistry(', offline: true'), await withRegistry()]
    expect(newestProviderVersion(await viewOf(offline.file), 'hashicorp/aws')).toBe('6.46.0')
    expect(await tfleet(['check', '--config', online.file, '--target', '1.9.8'])).toMatchObject({ code: 0 })
    expect([offline.registry.requests, online.registry.requests]).toEqual([[], []])
  })

  it('is not asked of a host that only scanned code names', async () => {
    const registry = await startRegistry()
    onTestFinished(() => registry.stop())
    let connections = 0
    registry.server.on('connection', () => connections++)
    const source = `${new URL(registry.url).host}/acme/zone`
    const app = { version: '1.9.8', code: needs('~> 1.0', source) }
    await scanStacks({ app }, 'modules: { offline: false }')
    expect(connections).toBe(0)
    await scanStacks({ app }, 'modules: { allowed_hosts: [127.0.0.1] }')
    expect(connections).toBeGreaterThan(0)
  })

  it('stays as the last scan had it while the registry fails, which fails no source', async () => {
    const { registry, file } = await withRegistry()
    const cwd = dirname(file)
    await tfleet(['scan'], { cwd })
    rmSync(join(cwd, '.tfleet/cache'), { recursive: true })
    registry.requests.length = 0
    registry.intercept = (_, response) => response.writeHead(403).end()
    expect(await tfleet(['scan'], { cwd })).toMatchObject({ code: 0 })
    expect(registry.requests).not.toEqual([])
    const { stdout } = await tfleet(['report', '--target', 'aws@latest', '--format', 'json'], { cwd })
    expect(JSON.parse(stdout).target).toBe('provider:hashicorp/aws@6.50.1')
  })
})
