import { renameSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { gzipSync } from 'node:zlib'
import { createTar } from 'nanotar'
import { afterEach, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { stalenessOf } from '@/lib/dashboard/freshness'
import { collectMetrics } from '@/lib/dashboard/metrics'
import { useEnvironment } from '../sources/settings'
import { type MakeDatabase, openStore } from '../support/database'
import { loadConfig, MODULES, stackNamed, writeFleet } from '../support/fleet'
import { makeRepo, serveRepos } from '../support/git'
import { fleetOf, requires, verdictsOf } from '../support/readiness'
import { startRegistry } from '../support/registry-server'
import { type Files, temporaryDirectory, writeFiles } from '../support/temporary'

const ID = 'git.example.com/modules/vpc'
const call = (source: string, more = '') => `module "vpc" {\n  source = "${source}"\n  ${more}\n}\n`
const CALL = call(`git::${MODULES}/vpc.git?ref=v1.0.0`)
const RELEASES = { 'v1.0.0': { 'main.tf': requires('< 1.6') }, 'v2.0.0': { 'main.tf': requires('>= 1.5') } }

export function describeModuleOutages(makeDatabase: MakeDatabase): void {
  beforeEach(() => void useEnvironment())
  afterEach(() => void vi.unstubAllEnvs())

  async function scanned(code: string, more: object, id = ID) {
    const store = await openStore(await makeDatabase())
    const file = writeFleet(fleetOf({ app: { version: '1.5.7', code }, dns: '1.5.7' }, more))
    const rescan = (changes: Files = {}, setting = {}) => {
      writeFiles(dirname(file), changes)
      return store.scan(loadConfig(file), setting)
    }
    expect(await rescan()).toMatchObject({ status: 'succeeded' })
    const status = async () => (await store.snapshot()).fleet.sources.find(({ name }) => name === id)!
    const before = {
      fleet: (await store.snapshot()).fleet,
      verdicts: verdictsOf(await store.assessment()),
      ...(await status()),
    }
    expect(before.verdicts.app).not.toMatch(/ready|unverified/)

    async function expectNothingLost() {
      const { fleet } = await store.snapshot()
      expect(fleet.stacks).toEqual(before.fleet.stacks)
      expect(fleet.outlines).toEqual(before.fleet.outlines)
      expect(fleet.moduleRepos.map(({ tags }) => tags)).toEqual(before.fleet.moduleRepos.map(({ tags }) => tags))
      expect(verdictsOf(await store.assessment())).toEqual(before.verdicts)
    }

    async function expectOutage(setting = {}) {
      // The second scan starts from what the first one kept.
      for (let scans = 0; scans < 2; scans++) {
        expect(await rescan({}, setting)).toMatchObject({ status: 'partial', error: expect.stringContaining(id) })
        expect(await status()).toMatchObject({ readAt: before.readAt, error: expect.stringContaining(id) })
        await expectNothingLost()
      }
      const [snapshot, assessment] = [await store.snapshot(), await store.assessment()]
      const { view } = assessment
      expect(stalenessOf(view, [])).toEqual({ reason: expect.stringContaining(id), since: before.readAt })
      const metrics = await (await collectMetrics(store.db, { kind: 'ready', snapshot, view, assessment })).metrics()
      expect(metrics).toContain(`tfleet_source_failing{source="${id}"} 1`)
      expect(metrics).toContain(`tfleet_source_age_seconds{source="${id}"}`)
    }

    async function expectRecovery() {
      expect(await rescan()).toMatchObject({ status: 'succeeded' })
      await expectNothingLost()
      expect((await status()).readAt! > before.readAt!).toBe(true)
      expect((await store.snapshot()).fleet.moduleRepos).toEqual(before.fleet.moduleRepos)
    }
    return { ...store, root: dirname(file), rescan, before, expectOutage, expectRecovery }
  }

  describe('a module repo that cannot be read', () => {
    it.each([
      ['with its cached clone', () => ({})],
      ['on a worker that has no clone', () => ({ cacheDirectory: temporaryDirectory() })],
    ])('goes down and comes back over HTTP with nothing lost, %s', async (_, setting) => {
      const repo = makeRepo()
      for (const [tag, files] of Object.entries(RELEASES)) repo.release(tag, files)
      const git = await serveRepos({ vpc: repo })
      onTestFinished(git.stop)
      const fleet = await scanned(CALL, { config: `modules: { mirrors: { "${MODULES}/": "${git.url}/" } }` })
      git.mode = 'down'
      await fleet.expectOutage(setting())
      git.mode = 'up'
      await fleet.expectRecovery()
    })

    it('loses nothing while its folder mirror is away', async () => {
      const { root, expectOutage, expectRecovery } = await scanned(CALL, { modules: { vpc: RELEASES } })
      renameSync(join(root, 'modules'), join(root, 'away'))
      await expectOutage()
      renameSync(join(root, 'away'), join(root, 'modules'))
      await expectRecovery()
    })

    it('loses nothing when another module calls it', async () => {
      const modules = { vpc: RELEASES, outer: { v1: { 'main.tf': CALL } } }
      const { root, expectRecovery, rescan, snapshot } = await scanned(call(`git::${MODULES}/outer.git?ref=v1`), {
        modules,
      })
      renameSync(join(root, 'modules/vpc.git'), join(root, 'away'))
      await rescan()
      const { moduleRepos, outlines } = (await snapshot()).fleet
      const outer = outlines.get(moduleRepos[0]!.tags[0]!.outlines['']!)!
      expect(outlines.get(outer.calls[0]!.link.outline!)?.constraints).toMatchObject([{ text: '< 1.6' }])
      renameSync(join(root, 'away'), join(root, 'modules/vpc.git'))
      await expectRecovery()
    })

    it('loses nothing while a registry is down, or only its downloads are', async () => {
      const id = 'registry.example.com/acme/vpc/aws'
      const registry = await startRegistry({ 'acme/vpc/aws': { '1.0.0': '/1.tar.gz' } })
      onTestFinished(registry.stop)
      registry.files['/1.tar.gz'] = gzipSync(createTar([{ name: 'main.tf', data: requires('< 1.6') }]))
      const config = `modules: { registries: { registry.example.com: "${registry.url}" } }`
      const { expectOutage, expectRecovery } = await scanned(call(id, 'version = "1.0.0"'), { config }, id)
      for (const broken of ['/', '/1.tar.gz']) {
        registry.intercept = (path, response) => path.startsWith(broken) && response.writeHead(403).end()
        await expectOutage({ cacheDirectory: temporaryDirectory() })
      }
      registry.intercept = undefined
      await expectRecovery()
    })

    it('keeps the tags of a repo that only tfleet.yaml names, and reads the others', async () => {
      const config = `modules: { offline: true, mirrors: { "${MODULES}/": modules/ }, repos: [./modules/a.git, ./modules/b.git] }`
      const { root, rescan, snapshot } = await scanned(CALL, {
        modules: { vpc: RELEASES, a: RELEASES, b: RELEASES },
        config,
      })
      expect(await rescan({ 'modules/a.git': null })).toMatchObject({ status: 'partial' })
      const { sources, moduleRepos } = (await snapshot()).fleet
      expect(sources.filter(({ error }) => error).map(({ name }) => name)).toEqual([join(root, 'modules/a')])
      expect(moduleRepos.map(({ tags }) => tags.length)).toEqual([2, 2, 2])
    })

    it('keeps the blockers of a stack that changes meanwhile, which is never ready until the repo is back', async () => {
      const { root, rescan, before, assessment, versions } = await scanned(CALL, { modules: { vpc: RELEASES } })
      renameSync(join(root, 'modules'), join(root, 'away'))
      await rescan({ 'live/app/.terraform-version': '1.5.6' })
      await rescan({ 'live/app/outputs.tf': '' })
      expect(await versions()).toMatchObject({ app: '1.5.6' })
      const { verdict, findings } = stackNamed(await assessment(), 'app')
      expect(verdict).toBe(before.verdicts.app)
      expect(findings.map(({ rule }) => rule)).toContain('required-version')
      expect(verdictsOf(await assessment('1.5.7')).app).toBe('unverified')
      renameSync(join(root, 'away'), join(root, 'modules'))
      await rescan()
      expect(verdictsOf(await assessment('1.5.7')).app).toBe('ready')
    })

    it('is no failed source once nothing uses it, or if it has never been read', async () => {
      const { rescan } = await scanned(CALL, { modules: { vpc: RELEASES } })
      const changes = {
        modules: null,
        'live/app/main.tf': fleetOf({ app: { code: call(`git::${MODULES}/new.git`) } }).files!['app/main.tf']!,
      }
      expect(await rescan(changes)).toMatchObject({ status: 'succeeded' })
    })
  })
}
