import { cpSync, mkdirSync, renameSync, rmSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { type MakeDatabase, openStore } from '../support/database'
import { loadConfig, stackNamed, writeFleet } from '../support/fleet'
import { backendOf, fleetOf, type StackSpecs, stateOf, VALIDATION } from '../support/readiness'
import { type Files, writeFiles } from '../support/temporary'

const FLAG = '--allow-retire-all'
const STACKS: StackSpecs = { app: '1.5.7', old: { version: '1.3.9', code: null } }
const VERSIONS = { app: '1.5.7', old: '1.3.9' }

export function describeEmptySources(makeDatabase: MakeDatabase): void {
  async function scanned(stacks = STACKS, config = '') {
    const store = await openStore(await makeDatabase())
    const file = writeFleet(fleetOf(stacks, { config }))
    const root = dirname(file)
    const rescan = (changes: Files = {}, allowRetireAll = false) => {
      writeFiles(root, changes)
      return store.scan(loadConfig(file), { allowRetireAll })
    }
    const first = await rescan()
    expect(first.status).toBe('succeeded')
    const sourceNamed = async (name: string) => (await store.snapshot()).fleet.sources.find((one) => one.name === name)!
    return { ...store, root, first, rescan, sourceNamed }
  }

  describe('a source that is suddenly empty', () => {
    it.each([[['states']], [['live']], [['states', 'live']]])('has failed, and loses nothing: %s', async (folders) => {
      const { db, root, rescan, snapshot } = await scanned()
      const before = (await snapshot()).fleet
      for (const folder of folders) {
        renameSync(join(root, folder), join(root, `${folder}.away`))
        writeFiles(root, { [`${folder}/not-mounted.txt`]: 'a marker' })
      }
      expect(await rescan()).toMatchObject({ status: 'partial', error: expect.stringContaining(FLAG) })
      const during = (await snapshot()).fleet
      expect(during.stacks).toEqual(before.stacks)
      const failed = during.sources.filter(({ error }) => error)
      expect(failed).toHaveLength(folders.length)
      for (const source of failed) expect(before.sources).toContainEqual({ ...source, error: null })

      for (const folder of folders) {
        rmSync(join(root, folder), { recursive: true })
        renameSync(join(root, `${folder}.away`), join(root, folder))
      }
      expect(await rescan()).toMatchObject({ status: 'succeeded', statesRead: 0, foldersParsed: 0 })
      expect(await db.stackEvent.count({ where: { kind: 'retired' } })).toBe(0)
    })

    it('loses its stacks with the flag, and has failed again in the next scan', async () => {
      const { rescan, versions, snapshot, sourceNamed } = await scanned()
      const emptied = { 'states/app.tfstate': null, 'states/old.tfstate': null }
      expect(await rescan(emptied, true)).toMatchObject({ status: 'succeeded' })
      expect(await versions()).toEqual({ app: '1.5.7' })
      expect(await rescan()).toMatchObject({ status: 'partial' })
      expect(await sourceNamed('s3://states')).toMatchObject({ readAt: null })
      expect((await snapshot()).fleet.stacks).toMatchObject([{ missingState: 'not-scanned' }])
    })

    it('has failed in its first scan too, flag or not', async () => {
      const { root, rescan } = await scanned()
      mkdirSync(join(root, 'none'))
      const config = { 'tfleet.yaml': 'repos: [live, none]\nstates: ["states=states", "more=none"]' }
      const { status, error } = await rescan(config, true)
      expect([status, error]).toEqual(['partial', expect.stringMatching(/in s3:\/\/more.*\n.*in none/)])
    })
  })

  describe('retiring all of a source', () => {
    const inBucket = (name: string, bucket: string) => backendOf(name).replace('"states"', `"${bucket}"`)
    const stateFile = { 'states/web.tfstate': stateOf('web', '1.9.8') }

    it.each<[string, Files]>([
      [
        'other names',
        {
          'infra/web/main.tf': backendOf('web'),
          'tfleet.yaml': 'repos: [infra]\nstates: ["other=states"]',
          ...stateFile,
        },
      ],
      [
        'the same names',
        {
          'live/web/main.tf': backendOf('web'),
          'tfleet.yaml': 'repos: [live]\nstates: ["states=states"]',
          ...stateFile,
        },
      ],
      [
        'the same folders',
        {
          'live/app/main.tf': inBucket('web', 'other'),
          'tfleet.yaml': 'repos: [live]\nstates: ["other=states"]',
          ...stateFile,
        },
      ],
    ])('needs the flag for an unrelated fleet with %s', async (_, files) => {
      const { root, first, rescan, snapshot } = await scanned()
      writeFiles(root, { live: null, states: null })
      expect(await rescan(files)).toMatchObject({ status: 'failed', error: expect.stringContaining(FLAG) })
      expect((await snapshot()).scanId).toBe(first.id)
      expect(await rescan({}, true)).toMatchObject({ status: 'succeeded' })
      expect((await snapshot()).fleet.stacks.flatMap(({ location }) => location?.key)).toContain('web.tfstate')
      expect(await rescan()).toMatchObject({ status: 'succeeded' })
    })

    it('needs the flag to drop a source whose stacks no other has', async () => {
      const { rescan, versions } = await scanned()
      const both = 'repos: [live, more]\nstates: ["states=states"]'
      await rescan({ 'more/web/main.tf': backendOf('web'), 'tfleet.yaml': both })
      const { status, error } = await rescan({ 'tfleet.yaml': both.replace(', more', '') })
      expect([status, error]).toEqual(['failed', expect.stringContaining('every stack of more.')])
      expect(await versions()).toHaveProperty('web')
      await rescan({}, true)
      expect(await versions()).toEqual(VERSIONS)
    })

    it('needs no flag to rename a source', async () => {
      const { root, rescan, versions } = await scanned()
      cpSync(join(root, 'live'), join(root, 'infra'), { recursive: true })
      const renamed = 'repos: [infra]\nstates: [{ source: "states=states", name: prod }]'
      expect(await rescan({ 'tfleet.yaml': renamed })).toMatchObject({ status: 'succeeded' })
      expect(await versions()).toEqual(VERSIONS)
    })

    it('needs no flag when the only backend stops being known, or is known again', async () => {
      const { rescan } = await scanned({ app: '1.5.7' })
      const unknown = { 'tfleet.yaml': 'repos: [live]', 'live/app/main.tf': 'terraform {\n  backend "s3" {}\n}\n' }
      expect(await rescan(unknown)).toMatchObject({ status: 'succeeded' })
      expect(await rescan({ 'live/app/main.tf': backendOf('app') })).toMatchObject({ status: 'succeeded' })
    })
  })

  describe('the last good reading of a reader that has no code', () => {
    const reader = stateOf('reader', '1.5.6', { reads: ['network'] })
    const link = { link: 'nowhere' }

    it.each<[string, string, Files[string], string?]>([
      ['is emptied', 'reader.tfstate', ''],
      ['is cut off', 'reader.tfstate', reader.slice(0, 80)],
      ['has no suffix, and no longer looks like a state', 'reader', '{"ver'],
      ['becomes a link that leads nowhere', 'reader.tfstate', link],
      [
        'breaks as its source is renamed',
        'reader.tfstate',
        '',
        'repos: [live]\nstates: [{ source: "states=states", name: a }]',
      ],
    ])('still blocks its producer when it %s, also with a new reader version', async (_, key, content, config) => {
      const { db, root, rescan, assessment } = await scanned({ network: { version: '1.5.7', code: VALIDATION } })
      await rescan({ [`states/${key}`]: reader })
      expect(stackNamed(await assessment(), 'network').verdict).toBe('blocked')
      writeFiles(root, { [`states/${key}`]: null })
      await rescan({ [`states/${key}`]: content, ...(config && { 'tfleet.yaml': config }) })
      await db.stateObject.updateMany({ data: { settledBy: 0 } })
      expect(await rescan()).toMatchObject({ status: 'succeeded', statesRead: 3 })
      const after = await assessment()
      expect(stackNamed(after, 'network').verdict).toBe('blocked')
      expect(stackNamed(after, 'reader').facts.stack.state).toMatchObject({
        fault: { reason: expect.any(String) },
        summary: { writtenBy: '1.5.6' },
      })
    })
  })
}
