import { execFileSync } from 'node:child_process'
import { randomBytes } from 'node:crypto'
import { linkSync, readdirSync, readFileSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { zipSync } from 'fflate'
import { createTar } from 'nanotar'
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { archiveTree, MAX_ARCHIVE_BYTES, MAX_UNPACKED_BYTES } from '@/lib/sources/registry/archive'
import { tokenFor } from '@/lib/sources/registry/tokens'
import { makeRepo, serveRepos } from '../support/git'
import { type RegistryServer, startRegistry } from '../support/registry-server'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { catalogueOf, settle, textOf } from './catalogues'
import { useEnvironment } from './settings'

const HOST = 'my-registry.example.com'
const SOURCE = `${HOST}/acme/vpc/aws`
const TOKEN_VARIABLE = 'TF_TOKEN_my__registry_example_com'

const tarGz = (files: Record<string, string>) =>
  gzipSync(createTar(Object.entries(files).map(([name, data]) => ({ name, data }))))
const environment = (env: object) => env as NodeJS.ProcessEnv

let registry: RegistryServer
let cacheDirectory: string
beforeEach(async () => {
  useEnvironment()
  cacheDirectory = temporaryDirectory()
  const versions = ['1.10.0', '1.2.0', '2.0.0', '3.0.0-beta1']
  registry = await startRegistry({
    'acme/vpc/aws': Object.fromEntries(versions.map((name) => [name, `/${name}.tar.gz`])),
  })
  for (const name of versions) registry.files[`/${name}.tar.gz`] = tarGz({ 'main.tf': name })
})
afterEach(async () => {
  vi.unstubAllEnvs()
  await registry.stop()
})

const open = (settings = {}, env = {}) =>
  catalogueOf({ registries: { [HOST]: registry.url }, ...settings }, { cacheDirectory, env: environment(env) })
const read = async (settings = {}, env = {}) => textOf(await settle(open(settings, env), SOURCE))
const publish = (location: string) => (registry.modules['acme/vpc/aws'] = { '1.0.0': location })
const cacheFiles = () =>
  readdirSync(join(cacheDirectory, 'registry')).map((name) => join(cacheDirectory, 'registry', name))

async function otherServer(): Promise<RegistryServer> {
  const other = await startRegistry(registry.modules)
  other.files = registry.files
  onTestFinished(other.stop)
  return other
}

describe('versions', () => {
  it.each([
    [undefined, '2.0.0'],
    ['~> 1.2', '1.10.0'],
    ['~> 1.2.0', '1.2.0'],
    ['>= 1.0, != 2.0.0', '1.10.0'],
    ['3.0.0-beta1', '3.0.0-beta1'],
    ['> 2.0.0', `${SOURCE} has no version that "> 2.0.0" admits`],
    ['^1', '"^1" is not a version constraint'],
  ])('resolves the range %s to %s', async (range, expected) => {
    expect(textOf(await settle(open(), SOURCE, range))).toBe(expected)
  })

  it("takes Terragrunt's tfr:// form for the public registry", async () => {
    const catalogue = open({ registries: { 'registry.terraform.io': registry.url } })
    expect(await settle(catalogue, 'tfr:///acme/vpc/aws?version=1.2.0')).toMatchObject({ refKind: 'tag', tag: '1.2.0' })
  })

  it('downloads other versions only when asked, and a bad one costs only itself', async () => {
    delete registry.files['/1.10.0.tar.gz']
    const catalogue = open({ repos: [SOURCE, `${HOST}/acme/typo/aws`] })
    expect(await catalogue.addConfigured()).toMatchObject([
      { source: `${HOST}/acme/typo/aws`, reason: `${HOST} has no such module` },
    ])
    const repository = catalogue.repositories()[0]!
    const texts = () => repository.tags.map((tag) => repository.open(tag)?.tree.read('main.tf').text)
    expect(texts()).toEqual(Array(4).fill(undefined))
    await catalogue.download(repository, repository.tags)
    expect(texts()).toEqual(['1.2.0', undefined, '2.0.0', '3.0.0-beta1'])
    expect(textOf(await settle(catalogue, SOURCE, '1.10.0'))).toContain('answered 404 for the archive')
  })

  it.each([
    ['a web page', (response) => response.end('<html>'), 'not in the module registry protocol'],
    ['an outage', (response) => response.writeHead(503).end(), 'answered 503'],
    ['a cut connection', (response) => response.destroy(), 'cannot be reached'],
    ['a redirect loop', (response) => response.writeHead(302, { location: 'versions' }).end(), 'redirects more than'],
  ])('does not take %s for "no versions"', async (_, answer, words) => {
    registry.intercept = (path, response) => path.endsWith('/versions') && answer(response)
    expect(await settle(open(), SOURCE)).toEqual({ kind: 'unavailable', reason: expect.stringContaining(words) })
  })

  it('does not ask a registry on a host that is not allowed', async () => {
    const source = `${new URL(registry.url).host}/acme/vpc/aws`
    expect(textOf(await settle(open(), source))).toContain('127.0.0.1 is not an allowed host')
  })
})

describe('downloads', () => {
  it('reads a zip at a location given in JSON, with a wrapping folder and a signed query', async () => {
    registry.locationInBody = true
    registry.files['/download'] = zipSync({ 'vpc-1.0.0': { 'main.tf': Buffer.from('zipped') } })
    publish(`${registry.url}/download//*?archive=zip&signature=a%2Fb-secret`)
    expect(await read()).toBe('zipped')
    expect(registry.requests.at(-1)?.path).toBe('/download?signature=a%2Fb-secret')
    expect(cacheFiles().filter((path) => readFileSync(path).includes('b-secret'))).toEqual([])
  })

  it('reads a folder of a git repo, on an allowed host only', async () => {
    const repo = makeRepo()
    const commit = repo.commit({ 'modules/vpc/main.tf': 'from git' })
    const server = await serveRepos({ modules: repo })
    onTestFinished(server.stop)
    publish(`git::${server.url}/modules.git//modules/vpc?ref=${commit}`)
    expect(await read()).toContain('is not an allowed host')
    expect(await read({ allowed_hosts: ['127.0.0.1'] })).toBe('from git')
    expect(await read({ allowed_hosts: ['127.0.0.1'], offline: true })).toBe('from git')
  })

  it('does not let a registry point at a local repo', async () => {
    publish(`git::${makeRepo({ 'main.tf': 'private' }).url}`)
    expect(await read()).toContain('it is a local path')
  })

  it('checks the host of an archive, also after a redirect', async () => {
    const other = await otherServer()
    publish(`${other.url}/2.0.0.tar.gz`)
    expect(await read()).toContain('is not an allowed host')
    publish('/moved')
    registry.intercept = (path, response) =>
      path === '/moved' && response.writeHead(302, { location: `${other.url}/2.0.0.tar.gz` }).end()
    expect(await read()).toContain('is not an allowed host')
    expect(other.requests).toEqual([])
    expect(await read({ allowed_hosts: ['127.0.0.1'] })).toBe('2.0.0')
  })

  it('refuses a download past the limit', async () => {
    registry.files['/2.0.0.tar.gz'] = Buffer.alloc(MAX_ARCHIVE_BYTES + 1)
    expect(await read()).toContain('more than the limit of 64 MiB')
  })

  it('refuses an archive that is damaged or unpacks past the limit', async () => {
    const megabyte = gzipSync(Buffer.alloc(1024 * 1024))
    await expect(archiveTree(Buffer.concat(Array(129).fill(megabyte)))).rejects.toThrow(
      'more than the limit of 128 MiB',
    )
    const zip = Buffer.from(zipSync({ 'main.tf': randomBytes(200_000) }))
    zip.writeUInt32LE(MAX_UNPACKED_BYTES + 1, zip.lastIndexOf('PK\x01\x02') + 24)
    await expect(archiveTree(zip)).rejects.toThrow('more than the limit of 128 MiB')
    const cutInFile = gzipSync(createTar([{ name: 'main.tf', data: 'x'.repeat(2000) }]).subarray(0, 1024))
    for (const damaged of [
      cutInFile,
      tarGz({ 'main.tf': 'text' }).subarray(0, 30),
      gzipSync('not a tar'),
      Buffer.from('PK'),
    ])
      await expect(archiveTree(damaged)).rejects.toThrow('not a complete .tar.gz or .zip')
  })

  it.each(['v7', 'ustar', 'pax'])('reads a tar in the format %s, with a hard link and a large file', async (format) => {
    const directory = writeFiles(temporaryDirectory(), { 'a/main.tf': 'text', 'large.tf': 'x'.repeat(300_000) })
    linkSync(join(directory, 'a/main.tf'), join(directory, 'copy.tf'))
    const tree = await archiveTree(execFileSync('tar', [`--format=${format}`, '-czf', '-', '.'], { cwd: directory }))
    expect(['a/main.tf', 'copy.tf', 'large.tf'].map((path) => tree.read(path).text?.length)).toEqual([4, 4, 300_000])
  })

  it('drops names that climb out of an archive', async () => {
    const tree = await archiveTree(tarGz({ '../out.tf': 'out', './main.tf': 'in' }))
    expect([tree.files('.'), tree.directories('.')]).toEqual([['main.tf'], []])
  })
})

describe('the cache', () => {
  it('saves the download for a day, and serves offline and in an outage', async () => {
    await read()
    registry.files['/2.0.0.tar.gz'] = tarGz({ 'main.tf': 'published again' })
    expect(await read()).toBe('2.0.0')
    const twoDaysAgo = new Date(Date.now() - 2 * 86_400_000)
    for (const path of cacheFiles()) utimesSync(path, twoDaysAgo, twoDaysAgo)
    expect(await read({ offline: true })).toBe('2.0.0')
    expect(await read()).toBe('published again')
    await registry.stop()
    expect(await settle(open(), SOURCE)).toMatchObject({
      tag: '2.0.0',
      repository: { staleBecause: expect.stringContaining('cannot be reached') },
    })
  })

  it('asks nothing offline', async () => {
    expect(await read({ offline: true })).toContain('the scan is offline')
    expect(registry.requests).toEqual([])
  })

  it('fetches again what is damaged', async () => {
    await read()
    for (const path of cacheFiles())
      if (readFileSync(path)[0] === 0x1f) writeFileSync(path, tarGz({ 'main.tf': 'other' }))
    expect(await read()).toBe('2.0.0')
  })
})

describe('tokens', () => {
  it('names the variable to set, and never the token', async () => {
    registry.token = 'right'
    expect(await read()).toContain(`wants a token (401). Set ${TOKEN_VARIABLE},`)
    for (const token of ['hunter2', 'hunter2\nmore'])
      expect(await read({}, { [TOKEN_VARIABLE]: token })).toMatch(/^(?!.*hunter2).*token/s)
    expect(await read({}, { [TOKEN_VARIABLE]: 'right' })).toBe('2.0.0')
  })

  it("looks in Terraform's variable, then its file, then Terragrunt's variable", () => {
    const credentials = JSON.stringify({ credentials: { [HOST]: { token: 'file' } } })
    const HOME = writeFiles(temporaryDirectory(), { '.terraform.d/credentials.tfrc.json': credentials })
    const terragrunt = { TG_TF_REGISTRY_TOKEN: 'terragrunt' }
    const all = { ...terragrunt, HOME, [TOKEN_VARIABLE]: 'variable' }
    expect([all, { ...terragrunt, HOME }, terragrunt].map((env) => tokenFor(HOST, environment(env)))).toEqual([
      'variable',
      'file',
      'terragrunt',
    ])
    expect(tokenFor('registry.terraform.io', environment(all))).toBeNull()
  })

  it('sends a token to no other server', async () => {
    const other = await otherServer()
    registry.intercept = (path, response) =>
      path.startsWith('/api/') && response.writeHead(307, { location: other.url + path }).end()
    expect(
      await read({ allowed_hosts: ['127.0.0.1'] }, { [TOKEN_VARIABLE]: 'secret', TG_TF_REGISTRY_TOKEN: 'secret' }),
    ).toBe('2.0.0')
    expect(registry.requests[1]?.authorization).toBe('Bearer secret')
    expect(other.requests.map(({ authorization }) => authorization)).toEqual([undefined, undefined, undefined])
  })
})
