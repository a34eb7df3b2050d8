import { dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { renderReport } from '@/lib/reports/render'
import { eventsOf, findRetiredStack, versionChanges } from '@/lib/store/history'
import { loadSnapshot } from '@/lib/store/snapshot'
import { type MakeDatabase, openStore } from '../support/database'
import { loadConfig, scanSample, stackNamed, writeFleet } from '../support/fleet'
import { backendOf, fleetOf, requires, type StackSpecs, stateOf } from '../support/readiness'
import { type Files, writeFiles } from '../support/temporary'

export function describeScans(makeDatabase: MakeDatabase): void {
  async function scanned(stacks: StackSpecs) {
    const store = await openStore(await makeDatabase())
    const file = writeFleet(fleetOf(stacks))
    const rescan = (changes: Files = {}) =>
      store.scan(loadConfig(join(writeFiles(dirname(file), changes), 'tfleet.yaml')))
    return { ...store, first: await rescan(), rescan }
  }

  describe('a scan into the database', () => {
    it('gives the same report as one without it, also when everything comes from its caches', async () => {
      const store = await openStore(await makeDatabase())
      const sample = await scanSample()
      const direct = JSON.parse((await renderReport('json', { assessment: sample.assess('1.9.8') })).body)
      const { stacks, edges, plan, problems } = direct
      expect(await store.scan(sample.config)).toMatchObject({ status: 'succeeded', stackCount: stacks.length })
      expect(await store.report()).toMatchObject({ stacks, edges, plan, problems })
      expect(await store.scan(sample.config)).toMatchObject({ status: 'succeeded', statesRead: 0, foldersParsed: 0 })
      expect(await store.report()).toMatchObject({ stacks, edges, plan, problems })
    })

    it('reads only what changed, and a server loads only that', async () => {
      const { db, first, rescan, snapshot, versions } = await scanned({ app: '1.5.7', web: '1.5.7', dns: '1.5.7' })
      expect(first).toMatchObject({ statesListed: 4, statesRead: 4, foldersParsed: 3 })
      const before = await snapshot()
      const changes = { 'live/app/.terraform-version': '1.9.8', 'states/app.tfstate': stateOf('app', '1.9.8') }
      expect(await rescan(changes)).toMatchObject({ statesRead: 1, foldersParsed: 1 })
      expect(await versions()).toEqual({ app: '1.9.8', dns: '1.5.7', web: '1.5.7' })
      const { stacks } = (await loadSnapshot(db, before))!.fleet
      expect(stacks.map((stack) => before.fleet.stacks.includes(stack))).toEqual([false, true, true])
    })

    it('stores history as changes, and keeps that of a retired stack', async () => {
      const { db, rescan, assessment, versions } = await scanned({ app: '1.5.7', web: '1.5.7' })
      const { id } = stackNamed(await assessment(), 'app').facts
      await rescan()
      await rescan({ 'live/app/.terraform-version': '1.9.8' })
      await rescan({ 'states/app.tfstate': stateOf('app', '1.9.8') })
      await rescan({ 'live/app': null, 'states/app.tfstate': null })
      expect(await versions()).toEqual({ web: '1.5.7' })
      expect(await findRetiredStack(db, id)).toMatchObject({ name: 'app', version: '1.9.8' })
      await rescan({ 'live/app/main.tf': backendOf('app'), 'states/app.tfstate': stateOf('app', '1.9.8') })
      expect((await eventsOf(db, id)).reverse()).toMatchObject([
        { kind: 'first_seen', to: '1.5.7' },
        { kind: 'version_changed', from: '1.5.7', to: '1.9.8', stateVersion: '1.5.7' },
        { kind: 'version_changed', from: '1.9.8', to: '1.9.8', stateVersion: '1.9.8' },
        { kind: 'retired', from: '1.9.8' },
        { kind: 'returned', to: '1.9.8' },
      ])
      expect(await versionChanges(db)).toHaveLength(5)
    })

    it('drops the outlines of code that is gone', async () => {
      const { db, rescan } = await scanned({ app: '1.5.7' })
      const held = await db.outline.count()
      for (const minor of [1, 2, 3]) await rescan({ 'live/app/main.tf': backendOf('app') + requires(`>= 1.${minor}`) })
      expect([held > 0, await db.outline.count()]).toEqual([true, held])
    })

    it('stores names that Postgres would refuse', async () => {
      const state = stateOf('odd', '1.5.7', { hasResource: true }).replace(
        '"attributes"',
        '"index_key":"\\u0000\\ud800","attributes"',
      )
      const { first, snapshot } = await scanned({ "it's $1 \\u0000 ü": { state, code: null }, web: '1.5.7' })
      expect(first.status).toBe('succeeded')
      const [stack] = (await snapshot()).fleet.stacks
      expect(stack?.location?.key).toBe("it's $1 \\u0000 ü.tfstate")
      expect(JSON.stringify(stack?.state?.summary?.resources)).toContain('\ufffd\ufffd')
    })

    it('takes turns with another that starts at the same time', async () => {
      const { rescan, versions } = await scanned({ app: '1.5.7' })
      const both = await Promise.all([rescan({ 'states/new.tfstate': stateOf('new', '1.9.8') }), rescan()])
      expect(both.map(({ status }) => status)).toEqual(['succeeded', 'succeeded'])
      expect(both.map(({ statesRead }) => statesRead).sort()).toEqual([0, 1])
      expect(Object.values(await versions()).sort()).toEqual(['1.5.7', '1.9.8'])
    })
  })

  describe('a mistyped source', () => {
    it.each([
      ['a folder that is not there', 'repos: [live]\nstates: ["statse=statse"]', 'statse'],
      ['a repo that is not there', 'repos: [liev]\nstates: ["states=states"]', 'liev'],
      ['a place with no stacks', 'repos: [live]\nstates: ["other=empty"]', 'No stack was found in s3://other'],
    ])('loses nothing: %s', async (_, config, cause) => {
      const { first, rescan, snapshot } = await scanned({ app: '1.5.7' })
      const right = 'repos: [live]\nstates: ["states=states"]'
      const failed = await rescan({ 'tfleet.yaml': config, 'empty/notes.txt': 'no state' })
      expect(failed).toMatchObject({ status: 'failed', error: expect.stringContaining(cause) })
      expect((await snapshot()).scanId).toBe(first.id)
      expect(await rescan({ 'tfleet.yaml': right })).toMatchObject({
        status: 'succeeded',
        statesRead: 0,
        foldersParsed: 0,
      })
    })

    it('does not hold up the others when it is only added', async () => {
      const { rescan, versions } = await scanned({ app: '1.5.7' })
      const changes = {
        'tfleet.yaml': 'repos: [live, liev]\nstates: ["states=states"]',
        'live/app/.terraform-version': '1.9.8',
      }
      expect(await rescan(changes)).toMatchObject({ status: 'partial', error: expect.stringContaining('liev') })
      expect(await versions()).toEqual({ app: '1.9.8' })
    })
  })

  it('forgets a source that is taken out of the configuration', async () => {
    const { db, rescan } = await scanned({ app: '1.5.7' })
    expect(await rescan({ 'tfleet.yaml': 'repos: [live]' })).toMatchObject({ status: 'succeeded' })
    expect(await db.stateObject.count()).toBe(0)
  })
}
