import { gzipSync } from 'node:zlib'
import { describe, expect, test } from 'vitest'
import { parseRelease } from '@/lib/terraform/compatibility/releases'
import { HEAD_BYTES, mayBeState, readState } from '@/lib/terraform/state/read-state'
import { managedInstanceCount } from '@/lib/terraform/state/summary'
import { fixtureText, summaryOf } from '../support/modules'

const { states } = JSON.parse(fixtureText('compatibility/remote-state-reads.json'))
const SAMPLE = fixtureText('states/terraform-1.9.8--resource.tfstate')
const SECRET = 'hunter2'

function outcomeOf(content, key = 'a.tfstate') {
  const reading = readState(key, Buffer.from(content))
  return reading.reason ?? reading.kind
}

const stateWith = (...resources) => ({ version: 4, terraform_version: '1.5.7', serial: 1, lineage: 'l', resources })
const remoteState = (attributes, more = {}) => ({
  mode: 'data',
  type: 'terraform_remote_state',
  name: 'up',
  instances: [{ attributes }],
  ...more,
})

test.each(states)('summarises $file', ({ file, writer, feature, formatVersion, terraformVersion, checkKinds }) => {
  const bytes = Buffer.from(fixtureText(file))
  expect(mayBeState('no-suffix', bytes.subarray(0, HEAD_BYTES))).toBe(true)
  const { summary, reason } = readState('no-suffix', bytes)
  if (feature === 'encrypted') return expect(reason).toBe('encrypted')

  const { tool, version } = parseRelease(writer)
  expect(summary).toMatchObject({
    format: formatVersion,
    writtenBy: terraformVersion,
    checkKinds: checkKinds.toSorted(),
  })
  expect([tool, null]).toContain(summary.tool)
  expect(summary.usesProviderForEach).toBe(feature === 'provider-for-each')
  expect(summary.reads).toHaveLength(Number(feature === 'remote-state-consumer'))
  expect(summary.legacyProviders).toEqual(feature === 'resource' && /^0\.1[12]/.test(version) ? ['null'] : [])
  if (feature === 'resource')
    expect(summary).toMatchObject({ tool, resources: [{ module: '', name: 'null_resource.a', keys: [null] }] })
  expect(JSON.stringify(summary)).not.toContain('hello')
})

describe('outcomes', () => {
  const backendRecord = {
    version: 3,
    serial: 1,
    lineage: 'l',
    backend: { type: 's3' },
    modules: [{ path: ['root'], outputs: {}, resources: {} }],
  }

  test.each([
    ['nothing', '', 'empty', 'empty'],
    ['a byte order mark and CRLF', `\uFEFF${SAMPLE.replaceAll('\n', '\r\n')}`, 'state', 'state'],
    ['unknown fields', SAMPLE.replaceAll('{\n', '{"future": [1],\n'), 'state', 'state'],
    ['a merge conflict', SAMPLE.replace('"outputs"', '<<<<<<< HEAD\n"outputs"'), 'malformed', 'malformed'],
    ['a wrong type', JSON.stringify({ ...stateWith(), resources: 1 }), 'malformed', 'malformed'],
    ['format 5', JSON.stringify({ ...stateWith(), version: 5 }), 'unknown-format', 'unknown-format'],
    ['gzip', gzipSync(SAMPLE), 'malformed', 'not-state'],
    ['UTF-16', Buffer.from(`\uFEFF${SAMPLE}`, 'utf16le'), 'malformed', 'not-state'],
    ['null', 'null', 'malformed', 'not-state'],
    ['other JSON', '{"version": 4, "name": "a"}', 'malformed', 'not-state'],
    ['a lock', '{"ID": "1", "Version": "1.10.3"}', 'malformed', 'not-state'],
    ['a plan as JSON', '{"format_version": "1.2", "terraform_version": "1.9.8"}', 'malformed', 'not-state'],
    ['backend settings', JSON.stringify(backendRecord), 'not-state', 'not-state'],
    [
      'an old state that also names its backend',
      JSON.stringify({ ...JSON.parse(fixtureText('states/terraform-0.11.14--resource.tfstate')), backend: {} }),
      'state',
      'state',
    ],
  ])('%s', (_, content, named, unnamed) => {
    expect([outcomeOf(content), outcomeOf(content, 'object')]).toEqual([named, unnamed])
  })

  test('a state cut at any point is cut off', () => {
    const cuts = Array.from({ length: SAMPLE.trimEnd().length - 1 }, (_, index) => SAMPLE.slice(0, index + 1))
    expect([...new Set(cuts.map((cut) => outcomeOf(cut)))]).toEqual(['cut-off'])
  })
})

test('keeps keys and taint, and leaves out deposed objects', () => {
  const instances = [{ index_key: 0, status: 'tainted' }, { index_key: 1 }, { index_key: 1, deposed: 'ab' }]
  const provider = 'module.m.provider["registry.terraform.io/-/aws"].west'
  const summary = summaryOf(
    stateWith({ module: 'module.m["a"]', mode: 'managed', type: 't', name: 'n', provider, instances }, remoteState({})),
  )
  expect(summary.resources[0]).toEqual({ module: 'module.m["a"]', name: 't.n', keys: [0, 1], tainted: [0] })
  expect([managedInstanceCount(summary), summary.legacyProviders]).toEqual([2, ['aws']])
})

describe('reads', () => {
  test.each([
    [{ backend: 's3', workspace: null }, {}, { kind: 's3', bucket: 'b', key: 'k' }],
    [{ backend: 's3', workspace: 'dev' }, {}, { kind: 's3', bucket: 'b', key: 'env:/dev/k' }],
    [{ backend: 's3', workspace: 'dev' }, { workspace_key_prefix: 'w' }, { kind: 's3', bucket: 'b', key: 'w/dev/k' }],
    [{ backend: 'gcs' }, { prefix: 'p' }, { kind: 'foreign', backend: 'gcs', locator: 'gcs://b/p' }],
    [{ backend: 's3' }, { bucket: null }, expect.objectContaining({ kind: 'unresolved', key: ['', 'k'] })],
  ])('%j with %j', (attributes, settings, target) => {
    const config = { value: { bucket: 'b', key: 'k', ...settings }, type: [] }
    const { reads } = summaryOf(
      stateWith(remoteState({ ...attributes, config }, { module: 'module.m["a]\\""].module.n[0]' })),
    )
    expect(reads).toEqual([{ block: 'module.m.module.n.data.terraform_remote_state.up', target }])
  })
})

describe('a secret', () => {
  const config = { bucket: 'b', key: 'k', secret_key: SECRET, password: SECRET, address: `https://a:${SECRET}@host` }
  const format4 = {
    ...stateWith(
      {
        mode: 'managed',
        type: 't',
        name: 'n',
        instances: [{ attributes: { id: SECRET }, private: SECRET, identity: { id: SECRET } }],
      },
      ...['s3', 'http'].map((backend) =>
        remoteState({ backend, config: { value: config }, outputs: { value: SECRET }, defaults: SECRET }),
      ),
    ),
    lineage: SECRET,
    outputs: { password: { value: SECRET } },
    check_results: [{ object_kind: 'var', objects: [{ failure_messages: [SECRET] }] }],
  }
  const attributes = {
    backend: 's3',
    token: SECRET,
    ...Object.fromEntries(Object.entries(config).map(([name, value]) => [`config.123.${name}`, value])),
  }
  const resources = {
    'data.terraform_remote_state.up': { type: 'terraform_remote_state', primary: { id: SECRET, attributes } },
  }
  const format3 = {
    version: 3,
    lineage: 'l',
    modules: [{ path: ['root', 'm'], outputs: { a: { value: SECRET } }, resources }],
  }

  test.each([format4, format3])('is not in the summary of format $version', (state) => {
    const summary = summaryOf(state)
    expect(summary.reads[0].target).toEqual({ kind: 's3', bucket: 'b', key: 'k' })
    expect(JSON.stringify(summary)).not.toContain(SECRET)
  })

  test.each([
    `{"lineage": ${SECRET}\n}`,
    `{"lineage": "${SECRET}`,
    SECRET,
    JSON.stringify({ ...format4, resources: [SECRET] }),
  ])('is not in the complaint about a damaged state (%#)', (text) => {
    expect(readState('a.tfstate', Buffer.from(text))).toMatchObject({
      kind: 'unreadable',
      detail: expect.not.stringContaining(SECRET),
    })
  })
})
