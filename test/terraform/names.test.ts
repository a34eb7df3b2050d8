import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { formatAddress, parseAddress } from '@/lib/terraform/address'
import { hasUpperBound, lowerBoundOf, pinnedBy } from '@/lib/terraform/constraint'
import { resolvePath } from '@/lib/terraform/file-tree'
import { lockedFor, readLockFile } from '@/lib/terraform/lock-file'
import { identifyingParts, parseModuleSource } from '@/lib/terraform/module-source'
import { sortTags, tagsFrom } from '@/lib/terraform/tags'
import { memoryTree } from '../support/memory-tree'

describe('module sources', () => {
  test.each([
    'github.com/acme/modules//net/vpc?ref=v1',
    'github.com/acme/modules/net/vpc?ref=v1',
    'github.com/Acme/Modules.git/net//vpc/?ref=v1',
    'git::github.com/acme/modules//net/vpc?ref=v1',
    'git@github.com:acme/modules.git//net/vpc?ref=v1',
    'git::git@github.com:acme/modules//net/vpc?depth=1&ref=v1',
    'git::ssh://git@github.com/acme/modules.git//net/vpc?ref=v1',
    'git::ssh://git@github.com:acme/modules.git//net/vpc?ref=v1',
    'git::ssh://git@ssh.github.com:443/acme/modules.git//net/vpc?ref=v1',
    'git::https://user:token@GitHub.com/acme/modules.git///net/./vpc?ref=v1',
    'git::https://github.com/acme/modules?ref=v1//net/vpc',
    'git::git://github.com/acme/modules.git//net/vpc?ref=v1',
  ])('%s is the one repo', (written) => {
    expect(parseModuleSource(written)).toMatchObject({
      kind: 'git',
      repo: 'github.com/acme/modules',
      subdir: 'net/vpc',
      ref: 'v1',
    })
  })

  test.each([
    ['./a', { kind: 'local', url: './a', subdir: null }],
    ['..\\a\\b', { kind: 'local', url: '../a/b' }],
    ['../modules//vpc', { kind: 'local', url: '../modules', subdir: 'vpc' }],
    ['bitbucket.org/a/b//.', { kind: 'git', cloneUrl: 'https://bitbucket.org/a/b.git', subdir: null, ref: null }],
    ['gitlab.com/a/b/c.git?ref=vpc%2Fv1', { kind: 'git', repo: 'gitlab.com/a/b/c', ref: 'vpc/v1' }],
    ['git::https://o@dev.azure.com/o/p/_git/r', { repo: 'dev.azure.com/o/p/r' }],
    ['git@ssh.dev.azure.com:v3/o/p/r', { repo: 'dev.azure.com/o/p/r' }],
    ['git::file:///srv/m.git//a', { kind: 'git', repo: '/srv/m', host: null, subdir: 'a' }],
    ['git::ssh://git@host.test/m?sshkey=AB//CD&ref=v1', { url: 'ssh://git@host.test/m', subdir: null, ref: 'v1' }],
    ['Acme/vpc/aws//sub', { kind: 'registry', repo: 'registry.terraform.io/acme/vpc/aws', subdir: 'sub' }],
    [
      'tfr:///acme/vpc/aws?version=1.2.0',
      { kind: 'registry', repo: 'registry.terraform.io/acme/vpc/aws', ref: '1.2.0' },
    ],
    ['tfr://host.test:8443/acme/vpc/aws//sub?version=1', { kind: 'registry', host: 'host.test:8443', subdir: 'sub' }],
    ['gitlab.com/acme/vpc/aws', { kind: 'registry', host: 'gitlab.com', module: 'acme/vpc/aws' }],
    ['s3::https://host.test/b/m.zip', { kind: 'other', location: { protocol: 's3' } }],
    ['https://host.test/m.zip?token=a//b', { kind: 'other', url: 'https://host.test/m.zip', subdir: null }],
    ['modules/vpc', { kind: 'other' }],
  ])('%s', (written, expected) => {
    expect(parseModuleSource(written)).toMatchObject(expected)
  })

  test.each([
    ['https://u:p@host.test:8443/a/b/m.tar.gz//sub?ref=a', 'https://host.test:8443/…/m.tar.gz', null, null],
    ['https://host.test/m.zip', 'https://host.test/m.zip', null, null],
    ['https://host.test/a?archive=zip', 'https://host.test/…', null, null],
    ['s3::https://host.test/b/m.zip//sub?version=1', 's3::https://host.test/b/m.zip', 'sub', null],
    ['gcs::https://www.googleapis.com/storage/v1/b/m', 'gcs::https://www.googleapis.com/storage/v1/b/m', null, null],
    ['b.s3.amazonaws.com/a/m.zip', 'b.s3.amazonaws.com/a/m.zip', null, null],
    ['git::ssh://git@host.test:a/m.git//@x?ref=vpc@1.0.0', 'ssh://git@host.test:a/m.git', '@x', 'vpc@1.0.0'],
    ['ci@host.test:a/m.git?depth=1&ref=v1', 'host.test:a/m.git', null, 'v1'],
    ['tfr:///a/b/c?version=>=1.0, <2', 'tfr:///a/b/c', null, '>=1.0, <2'],
    ['ci@github.com/a/b', '', null, null],
  ])('%s is identified by %j', (written, url, subdir, ref) => {
    expect(identifyingParts(parseModuleSource(written))).toEqual({ url, subdir, ref })
  })

  test.each([
    'git::https://user:XXXYYY@host.test/a/b.git//sub?ref=v1',
    'git::https://XXXYYY@host.test/a/b?ref=v1',
    'git::ssh://git@host.test/a/b.git?ref=v1&sshkey=XXXYYY',
    'git@host.test:a/b.git?sshkey=XXXYYY&ref=v1',
    'https://user:XXXYYY@host.test/a.zip?token=XXXYYY',
    's3::https://host.test/a.zip?aws_access_key_secret=XXXYYY',
  ])('no slip of one character in %s keeps the credential', (source) => {
    const slips = [...source].flatMap((character, at) =>
      ['', '/', '//', '#', '?', '@', ':', '&', ' '].flatMap((slip) => [
        source.slice(0, at) + slip + source.slice(at),
        // Without its `@`, a token cannot be told from a host.
        ...(character === '@' ? [] : [source.slice(0, at) + slip + source.slice(at + 1)]),
      ]),
    )
    const leaks = slips.filter((written) => {
      const parsed = parseModuleSource(written)
      return JSON.stringify([identifyingParts(parsed), parsed.repo])
        .toLowerCase()
        .match(/xx|yy/)
    })
    expect(leaks).toEqual([])
  })

  test('a password that breaks the URL stays out of the identity', () => {
    expect(parseModuleSource('git::https://user:hun/ter2@host.test/m.git').repo).not.toContain('ter2')
  })
})

describe('tags', () => {
  const ordered = [
    '0.9',
    'v0.10.0',
    'v1.0.0-rc.2',
    'v1.0.0-rc.10',
    '1.0.0',
    'v2',
    'ec2-v0.1.0',
    'vpc/v1.2.0',
    'vpc/v1.10.0',
    'latest',
    'stable',
  ]
  const tags = ordered.map((name) => ({ name }))

  test('sort by series, then version', () => {
    expect(sortTags(tags.toReversed())).toEqual(tags)
  })

  test.each([
    ['1.0.0', ['1.0.0', 'v2']],
    ['vpc/v1.2.0', ['vpc/v1.2.0', 'vpc/v1.10.0']],
    ['latest', ['latest']],
    ['absent', []],
  ])('from %s on, keep to the series', (name, expected) => {
    expect(tagsFrom(tags, name).map((tag) => tag.name)).toEqual(expected)
  })
})

describe('addresses', () => {
  test.each(['', 'module.a', 'a.b[0]', 'module.a["0"].module.b[1].data.c.d["x.y]"]', 'a.b["\\"\\\\\\n$${%%{é"]'])(
    '%j reads back',
    (text) => {
      expect(formatAddress(parseAddress(text))).toBe(text)
    },
  )

  test.each(['a', 'module', 'data.a', 'a.b.c.d', 'a.b[c]', 'a[0].b', 'a.b[0][1]', 'a.b[*]', '"a.b"'])(
    '%j is none',
    (text) => {
      expect(parseAddress(text)).toBeNull()
    },
  )

  test('any key reads back', () => {
    const key = fc.string({ unit: fc.constantFrom(...'$%{}"\\\n\0 ~a\u00a0😀') })
    const property = fc.property(key, (text) => {
      const address = [{ name: 'module.a', key: text }]
      expect(parseAddress(formatAddress(address))).toEqual(address)
    })
    fc.assert(property, { seed: 1, numRuns: 1000 })
  })
})

test.each([
  ['1.5', '1.5.0', '1.5.0', true],
  ['>= 1.0, = v1.5.7', '1.5.7', '1.5.7', true],
  ['~> 4', null, '4.0.0', false],
  ['~> 4.1', null, '4.1.0', true],
  ['>= 1.2, != 1.3.0', null, '1.2.0', false],
  ['< 2', null, null, true],
  ['^1.0', null, null, false],
])('the bounds of %j', (constraint, pinned, lowest, bounded) => {
  expect([pinnedBy(constraint), lowerBoundOf(constraint), hasUpperBound(constraint)]).toEqual([pinned, lowest, bounded])
})

test('a lock file gives each provider’s version', () => {
  const entry = (source) => `provider "${source}" {\n  version = "5.1.0"\n  hashes = [\n    "h1:a=",\n  ]\n}\n`
  const tree = memoryTree({
    'a/.terraform.lock.hcl': entry('registry.opentofu.org/hashicorp/aws') + entry('host.test/Acme/x'),
  })
  const usedBy = (tool) => lockedFor(tool, readLockFile(tree, 'a').providers, () => undefined)
  expect(usedBy('opentofu')).toEqual({ 'hashicorp/aws': '5.1.0', 'host.test/acme/x': '5.1.0' })
  expect(usedBy('terraform')).toEqual({ 'host.test/acme/x': '5.1.0' })
  expect(readLockFile(tree, '.').providers).toBeNull()
})

test('paths stay inside the tree', () => {
  expect(['../b/', '..', '../..', '/b', '..b'].map((path) => resolvePath('a', path))).toEqual([
    'b',
    '.',
    null,
    null,
    'a/..b',
  ])
})
