import { cpSync, readdirSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { gunzipSync } from 'node:zlib'
import fc from 'fast-check'
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { FleetView } from '@/lib/analysis'
import { openBase } from '@/lib/cli/base'
import { HAZARDS, judgeGate } from '@/lib/gate'
import { describeGate } from '@/lib/reports/gate/text'
import { gatherChange } from '@/lib/scan/gather'
import { ReadingCache } from '@/lib/scan/reading-cache'
import { DiskCache } from '@/lib/sources/disk-cache'
import { backend, read, states } from '../fleet/support'
import { useEnvironment } from '../sources/settings'
import { tfleet } from '../support/cli'
import { BUCKET, loadConfig, MODULES, writeFleet } from '../support/fleet'
import { makeRepo, TestRepo } from '../support/git'
import { stateOf } from '../support/readiness'
import { startS3Stub } from '../support/s3-stub'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { call, fileEdit, otherEdit, release, writeStart } from './edits'

const NOW = new Date('2026-01-01')

/** All that an answer is worked out from, and the gate's text if there is a base. */
async function check(file: string, cacheDirectory: string | null, ref?: string) {
  const config = loadConfig(file)
  const base = ref ? await openBase(ref, config, { config: file }) : null
  const cache = cacheDirectory ? new ReadingCache(cacheDirectory) : null
  const { fleet, change } = await gatherChange(config, temporaryDirectory(), undefined, { base, cache })
  const sources = fleet.sources.map((source) => ({ ...source, readAt: source.readAt && NOW.toISOString() }))
  const gate = change && describeGate(judgeGate(HAZARDS, new FleetView(fleet, config.policy, NOW), null, { change }))
  return { fleet: { ...fleet, sources }, gate }
}

function entriesIn(cache: string): string[] {
  return readdirSync(join(cache, 'readings')).map((name) => join(cache, 'readings', name))
}

/** An entry is written anew when a run has read something again. */
function identitiesIn(cache: string): number[] {
  return entriesIn(cache).map((file) => statSync(file).ino)
}

const stateEdit = fc.record({
  key: fc.constantFrom('plain', 'prod/a.tfstate', 'prod/b.tfstate'),
  state: fc.constantFrom(stateOf('a', '1.5.7'), stateOf('a', '1.9.8', { hasResource: true }), '{"version": 4', null),
})

it.each([
  { name: 'a whole check', hasModules: false, ref: undefined, runs: 6 },
  { name: 'a check with module repos', hasModules: true, ref: undefined, runs: 1 },
  { name: 'a gate with a base', hasModules: false, ref: 'HEAD', runs: 2 },
])('gives $name the same answers as a fresh reading, after any edits', async ({ hasModules, ref, runs }) => {
  const edit = fc.oneof({ weight: 4, arbitrary: fileEdit }, otherEdit, stateEdit, {
    weight: hasModules ? 6 : 0,
    arbitrary: release,
  })
  const property = fc.asyncProperty(fc.array(edit, { minLength: 6, maxLength: 6 }), async (edits) => {
    const { file, root, apply } = writeStart({ isUrl: false, hasModules }, `states: ["${BUCKET}=states"]`)
    const putState = (key: string, state: string | null) => writeFiles(join(root, 'states'), { [key]: state })
    putState('other.tfstate', stateOf('other', '1.5.7'))
    if (ref) makeRepo({}, join(root, 'live'))
    const cache = temporaryDirectory()
    await check(file, cache, ref)
    for (const change of edits) {
      if ('keys' in change) for (const key of change.keys) putState(key, stateOf(key, '1.5.7'))
      else if ('state' in change) putState(change.key, change.state)
      else apply(change)
      expect(await check(file, cache, ref)).toEqual(await check(file, null, ref))
    }
  })
  await fc.assert(property, { seed: 19, numRuns: runs, endOnFailure: true })
})

describe('the cache of readings', () => {
  const SECRET = 'hunter2.txt'
  const small = () =>
    writeFleet({
      files: {
        'a/main.tf': `${backend('a.tfstate')}${read('b', '"b.tfstate"')}variable "key" {}
          resource "null_resource" "a" { count = fileexists(var.key) ? 1 : 0 }`,
        'a/terraform.tfvars': `key = "${SECRET}"`,
        'b/main.tf': backend('b.tfstate') + call(`git::${MODULES}/vpc.git?ref=v1`),
      },
      states: {
        'a.tfstate': JSON.stringify({ ...JSON.parse(stateOf('a', '1.5.7')), outputs: { key: { value: SECRET } } }),
      },
      modules: { vpc: { v1: { 'main.tf': 'variable "name" {}' } } },
    })

  it('goes by content, so that it serves another checkout', async () => {
    const [file, cache] = [small(), temporaryDirectory()]
    await check(file, cache)
    const before = identitiesIn(cache)
    const live = join(file, '..', 'live')
    cpSync(live, `${live}.copy`, { recursive: true })
    rmSync(live, { recursive: true })
    cpSync(`${live}.copy`, live, { recursive: true })
    await check(file, cache)
    expect(identitiesIn(cache)).toEqual(before)

    const edited = join(live, 'b/main.tf')
    const { atime, mtime } = statSync(edited)
    writeFileSync(edited, readFileSync(edited, 'utf8').replace('b.tfstate', 'c.tfstate'))
    utimesSync(edited, atime, mtime)
    expect((await check(file, cache)).fleet.stacks.map(({ location }) => location?.key)).toContain('c.tfstate')
  })

  it('holds no value, and only its owner may read it', async () => {
    const cache = temporaryDirectory()
    await check(small(), cache)
    const stored = entriesIn(cache).map((file) => gunzipSync(readFileSync(file)).toString())
    expect(stored.join()).toContain('a.tfstate')
    expect(stored.join()).not.toContain('hunter2')
    expect(statSync(join(cache, 'readings')).mode & 0o777).toBe(0o700)
  })

  it.each([
    ['emptied', () => Buffer.alloc(0)],
    ['cut off', (bytes: Buffer) => bytes.subarray(0, bytes.length - 9)],
    ['changed in one bit', (bytes: Buffer) => bytes.map((byte, at) => (at === bytes.length >> 1 ? byte ^ 1 : byte))],
    ['replaced by another', (_: Buffer, other: Buffer) => other],
  ])('takes an entry that was %s for a miss', async (_, damage) => {
    const [file, cache] = [small(), temporaryDirectory()]
    const fresh = await check(file, cache)
    const contents = entriesIn(cache).map((entry) => readFileSync(entry))
    entriesIn(cache).forEach((entry, at) => writeFileSync(entry, damage(contents[at], contents.at(at - 1))))
    expect(await check(file, cache)).toEqual(fresh)
  })

  it('stands in for no module repo that has gone, and remembers no tag', async () => {
    const [file, cache] = [small(), temporaryDirectory()]
    const repo = join(file, '..', 'modules', 'vpc.git')
    await check(file, cache)
    new TestRepo(repo).release('v1', { 'main.tf': 'variable "other" {}' })
    expect(await check(file, cache)).toEqual(await check(file, null))
    rmSync(repo, { recursive: true })
    const { fleet } = await check(file, cache)
    expect(fleet.problems.map(({ kind }) => kind)).toContain('unread-module')
    expect(fleet).toEqual((await check(file, null)).fleet)
  })

  it('serves runs at the same time, and is left alone with --no-cache', async () => {
    const [file, XDG_CACHE_HOME] = [small(), temporaryDirectory()]
    const run = (...more: string[]) =>
      tfleet(['check', '--config', file, '--target', '1.9.8', '--format', 'csv', ...more], { env: { XDG_CACHE_HOME } })
    const fresh = await run('--no-cache')
    expect(fresh.code).toBe(0)
    expect(() => entriesIn(join(XDG_CACHE_HOME, 'tfleet'))).toThrow('ENOENT')
    for (const outcome of await Promise.all([run(), run(), run()])) expect(outcome.stdout).toBe(fresh.stdout)
    expect(entriesIn(join(XDG_CACHE_HOME, 'tfleet'))).toHaveLength(2)
  })

  it('drops what was used least recently when it is full, and costs nothing if it cannot be written', () => {
    const directory = temporaryDirectory()
    const cache = new DiskCache(directory, 120)
    cache.set('old', 1)
    cache.set('used', 2)
    for (const name of readdirSync(directory)) utimesSync(join(directory, name), 1, 1)
    cache.get('used')
    cache.set('new', 3)
    expect(['old', 'used', 'new'].map((key) => cache.get(key))).toEqual([null, 2, 3])

    writeFiles(directory, { file: '' })
    const unusable = new DiskCache(join(directory, 'file', 'below'))
    unusable.set('a', 1)
    expect(unusable.get('a')).toBeNull()
  })
})

describe('with a bucket', () => {
  afterEach(() => void vi.unstubAllEnvs())

  it('downloads what has changed, and fails as a fresh run does once downloads are denied', async () => {
    const s3 = await startS3Stub(states('a.tfstate', 'b.tfstate', 'c.tfstate', 'd.tfstate') as Record<string, string>)
    onTestFinished(async () => void (await s3.stop()))
    useEnvironment(s3.env)
    const file = writeFleet({ files: { 'a/main.tf': backend('a.tfstate') }, config: 'states: [s3://states]' })
    const cache = temporaryDirectory()
    await check(file, cache)
    s3.put('c.tfstate', stateOf('c', '1.9.8'))
    s3.requests.length = 0
    const cached = await check(file, cache)
    expect(s3.requests.filter(({ kind }) => kind === 'get').map(({ key }) => key)).toEqual(['a.tfstate', 'c.tfstate'])
    expect(cached).toEqual(await check(file, null))

    s3.fault = ({ kind }) => kind === 'get' && { status: 403, code: 'AccessDenied' }
    expect((await check(file, cache)).fleet.sources[0].error).toContain('denied')
  })
})
