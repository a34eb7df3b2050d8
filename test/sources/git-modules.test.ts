import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest'
import { ModuleAccess } from '@/lib/sources/modules/access'
import { type GitSource, parseModuleSource } from '@/lib/terraform/module-source'
import { git, type GitServer, makeRepo, serveRepos, type TestRepo } from '../support/git'
import { temporaryDirectory } from '../support/temporary'
import { catalogueOf, settle, textOf } from './catalogues'
import { configOf, useEnvironment } from './settings'

const ALLOWED = { allowed_hosts: ['127.0.0.1'] }

let root: string
let repo: TestRepo
let server: GitServer
let source: string
beforeEach(async () => {
  useEnvironment()
  root = temporaryDirectory()
  repo = makeRepo({ 'main.tf': 'one' }, join(root, 'mirrors/vpc'))
  repo.tag('v1.0.0')
  server = await serveRepos({ 'acme/vpc': repo })
  source = `git::${server.url}/acme/vpc.git`
})
afterEach(async () => {
  vi.unstubAllEnvs()
  await server.stop()
})

describe('tags and refs', () => {
  it('lists every tag that leads to a commit, in version order', async () => {
    const commit = repo.commit({ 'main.tf': 'ten' })
    repo.tag('v1.10.0', { annotated: true })
    repo.git('tag', '--annotate', '--message=nested', 'stable', 'v1.10.0')
    repo.git('tag', 'a-blob', 'HEAD:main.tf')
    repo.git('checkout', '--detach', 'v1.0.0')
    repo.release('1.2.0', { 'main.tf': 'backport' })
    repo.git('checkout', 'main')
    const catalogue = catalogueOf(ALLOWED)
    await settle(catalogue, source)
    const repository = catalogue.repositories()[0]!
    const opened = repository.tags.map((tag) => `${tag.name} ${repository.open(tag)?.tree.read('main.tf').text}`)
    expect(opened).toEqual(['v1.0.0 one', '1.2.0 backport', 'v1.10.0 ten', 'stable ten'])
    expect(repository.tags[2]).toEqual({ name: 'v1.10.0', commit, date: expect.stringMatching(/^\d{4}-.*Z$/) })
  })

  it('tells the kinds of ref apart, and gives a commit its best tag', async () => {
    const tagged = repo.release('v2.0.0', { 'main.tf': 'two' })
    for (const name of ['latest', 'v2.1.0-rc1', 'v2', 'dns/v5.0.0', 'eks/v3.0.0']) repo.tag(name)
    const untagged = repo.commit({ 'main.tf': 'three' })
    repo.commit({ 'main.tf': 'four' })
    const catalogue = catalogueOf(ALLOWED)
    const at = async (suffix: string) => {
      const resolution = await settle(catalogue, source + suffix)
      return resolution.kind === 'found' ? `${resolution.refKind} ${resolution.tag} ${textOf(resolution)}` : resolution
    }
    expect(await at('?ref=v1.0.0')).toBe('tag v1.0.0 one')
    expect(await at('?ref=refs/tags/v1.0.0')).toBe('tag v1.0.0 one')
    expect(await at(`?ref=${tagged}`)).toBe('commit v2.0.0 two')
    expect(await at(`//modules/dns?ref=${tagged.slice(0, 7)}`)).toBe('commit dns/v5.0.0 two')
    expect(await at(`?ref=${untagged}`)).toBe('commit null three')
    expect(await at('?ref=main')).toBe('branch null four')
    expect(await at('')).toBe('default-branch null four')
    expect(await at('?ref=v9')).toMatchObject({
      reason: '127.0.0.1/acme/vpc has no tag, branch or commit "v9"',
      repository: { kind: 'git' },
    })
  })

  it('has a fingerprint that follows the tags alone', async () => {
    const cacheDirectory = temporaryDirectory()
    const fingerprint = async () => {
      const catalogue = catalogueOf(ALLOWED, { cacheDirectory })
      await settle(catalogue, source)
      return catalogue.repositories()[0]?.fingerprint
    }
    const first = await fingerprint()
    repo.commit({ 'main.tf': 'two' })
    expect(await fingerprint()).toBe(first)
    repo.tag('v1.0.0')
    expect(await fingerprint()).not.toBe(first)
  })
})

describe('outages', () => {
  it('are never "no tags"', async () => {
    server.mode = 'down'
    const catalogue = catalogueOf(ALLOWED)
    expect(await settle(catalogue, source)).toEqual({ kind: 'unavailable', reason: expect.stringContaining('503') })
    expect(catalogue.repositories()).toEqual([])
  })

  it('fall back on the cached clone, and say so', async () => {
    const cacheDirectory = temporaryDirectory()
    await settle(catalogueOf(ALLOWED, { cacheDirectory }), source)
    server.mode = 'down'
    const catalogue = catalogueOf(ALLOWED, { cacheDirectory })
    const staleBecause = expect.stringContaining('503')
    expect(await settle(catalogue, `${source}?ref=v1.0.0`)).toMatchObject({
      kind: 'found',
      repository: { staleBecause },
    })
    expect(textOf(await settle(catalogue, `${source}?ref=v2.0.0`))).toContain('its cached copy has no tag')
  })

  it('do not matter offline, where only a cached clone is read', async () => {
    const cacheDirectory = temporaryDirectory()
    const offline = async () =>
      textOf(await settle(catalogueOf({ ...ALLOWED, offline: true }, { cacheDirectory }), source))
    expect(await offline()).toContain('the scan is offline')
    await settle(catalogueOf(ALLOWED, { cacheDirectory }), source)
    server.requests.length = 0
    expect(await offline()).toBe('one')
    expect(server.requests).toEqual([])
  })

  it('of one spelling do not cost a repo that another spelling reaches', async () => {
    server.login = 'user:hunter2'
    const catalogue = catalogueOf(ALLOWED)
    catalogue.resolve(parseModuleSource(source) as GitSource)
    expect(textOf(await settle(catalogue, source.replace('//', '//user:hunter2@')))).toBe('one')
    expect(textOf(await settle(catalogue, source))).toBe('one')
    expect(catalogue.repositories()).toHaveLength(1)
  })
})

describe('where modules come from', () => {
  it("asks no host but the allowed ones and the live repos'", async () => {
    expect(textOf(await settle(catalogueOf({}), source))).toContain('127.0.0.1 is not an allowed host')
    expect(server.requests).toEqual([])
    expect(textOf(await settle(catalogueOf({}, { liveHosts: ['127.0.0.1'] }), source))).toBe('one')
  })

  it('allows GitHub by default, and no host that only looks like it', () => {
    const access = new ModuleAccess(configOf({}).modules, [])
    const locate = (written: string) => access.locate(parseModuleSource(written) as GitSource)
    expect(locate('github.com/acme/vpc')).toEqual({ kind: 'remote', url: 'https://github.com/acme/vpc.git' })
    for (const host of ['github.com.example.com', 'github.com@example.com'])
      expect(() => locate(`git::https://${host}/acme/vpc`)).toThrow('is not an allowed host')
  })

  it('refuses a local repo that only scanned code names', async () => {
    for (const written of [`git::${repo.url}`, `git::${repo.directory}`]) {
      expect(textOf(await settle(catalogueOf({}), written))).toContain('it is a local path')
      expect(textOf(await settle(catalogueOf({ repos: [repo.directory] }), written))).toBe('one')
    }
  })

  it('refuses a transport helper', async () => {
    expect(textOf(await settle(catalogueOf(ALLOWED), 'git::helper::127.0.0.1/repo'))).toContain(
      'not an https, http, ssh or git URL',
    )
  })

  it('reads local mirrors in place, bare or not, by the longest prefix', async () => {
    git(root, ['clone', '--bare', repo.directory, 'bare/dns.git'])
    const mirrors = {
      'https://github.com/': join(root, 'nothing/'),
      'https://github.com/acme/': join(root, 'mirrors/'),
      'git@example.com:acme/': `file://${root}/bare`,
    }
    const cacheDirectory = temporaryDirectory()
    const catalogue = catalogueOf({ mirrors, offline: true }, { cacheDirectory })
    expect(textOf(await settle(catalogue, 'github.com/acme/vpc?ref=v1.0.0'))).toBe('one')
    expect(textOf(await settle(catalogue, 'git@example.com:acme/dns?ref=v1.0.0'))).toBe('one')
    expect(textOf(await settle(catalogue, 'github.com/acme/typo'))).toContain('there is no git repository at')
    expect(catalogue.repositories().map(({ id }) => id)).toEqual(['example.com/acme/dns', 'github.com/acme/vpc'])
    expect(existsSync(join(cacheDirectory, 'git'))).toBe(false)
  })

  it('fetches from a remote mirror without listing its host', async () => {
    const catalogue = catalogueOf({ mirrors: { 'https://127.0.0.1/': `${server.url}/` } })
    expect(textOf(await settle(catalogue, 'git::https://127.0.0.1/acme/vpc.git'))).toBe('one')
  })

  it('lets no source leave its mirror', async () => {
    const mirrors = {
      'https://example.com/a/': join(root, 'mirrors/other/'),
      'https://example.com/b': 'https://mirror.example.com',
    }
    for (const path of ['a/../vpc', 'b.example.org/vpc'])
      expect(
        textOf(await settle(catalogueOf({ mirrors, offline: true }), `git::https://example.com/${path}`)),
      ).toContain('leads out of the mirror')
    const access = new ModuleAccess(configOf({ modules: { mirrors } }).modules, [])
    expect(() => access.mirrored(['https://example.com/b@example.org/vpc'])).toThrow('leads out of the mirror')
  })

  it('catalogues configured repos, and reports those that fail', async () => {
    const missing = `${server.url}/acme/typo`
    const catalogue = catalogueOf({
      repos: [`${server.url}/acme/vpc`, repo.directory, missing.replace('//', '//user:hunter2@')],
    })
    expect(await catalogue.addConfigured()).toMatchObject([
      { source: missing, reason: `repository '${missing}/' not found` },
    ])
    expect(catalogue.repositories().map(({ id, tags }) => [id, tags.length])).toEqual([
      [repo.directory, 1],
      ['127.0.0.1/acme/vpc', 1],
    ])
  })
})
