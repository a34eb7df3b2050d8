import { readdirSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterEach, describe, expect, it, onTestFinished, vi } from 'vitest'
import { eventsOf } from '@/lib/store/history'
import { MAX_STATE_BYTES } from '@/lib/terraform/state/read-state'
import { configOf, useEnvironment } from '../sources/settings'
import { type MakeDatabase, openStore } from '../support/database'
import { stackNamed } from '../support/fleet'
import { makeRepo, serveRepos } from '../support/git'
import { backendOf, fleetOf, requires, type StackSpecs, stateOf, verdictsOf } from '../support/readiness'
import { type Fault, startS3Stub } from '../support/s3-stub'

const FORBIDDEN: Fault = { status: 403, code: 'AccessDenied' }
const SLOW_DOWN: Fault = { status: 503, code: 'SlowDown' }
const STACKS: StackSpecs = { app: { version: '1.5.7', reads: ['network'] }, dns: '1.5.7', network: '1.5.7' }
const ALL_ON_1_5_7 = { app: '1.5.7', dns: '1.5.7', network: '1.5.7' }

export function describeSourceFaults(makeDatabase: MakeDatabase): void {
  afterEach(() => void vi.unstubAllEnvs())

  /** A fleet in an S3 stub and behind a git server, scanned once without a fault. */
  async function scannedFleet(stacks = STACKS) {
    const { files = {}, states } = fleetOf(stacks)
    const s3 = await startS3Stub(states as Record<string, string>)
    const [live, modules] = [makeRepo(files), makeRepo()]
    const git = await serveRepos({ live, modules })
    onTestFinished(async () => void (await Promise.all([s3.stop(), git.stop()])))
    useEnvironment(s3.env)
    const store = await openStore(await makeDatabase())
    const rescan = () => store.scan(configOf({ states: ['s3://states'], repos: [`${git.url}/live.git`] }))
    expect(await rescan()).toMatchObject({ status: 'succeeded' })
    const sourceNamed = async (name: string) => (await store.snapshot()).fleet.sources.find((one) => one.name === name)!
    return { ...store, s3, git, live, modules, rescan, sourceNamed }
  }

  describe('S3 faults', () => {
    it('downloads no object whose ETag is known', async () => {
      const { s3, rescan } = await scannedFleet()
      s3.requests.length = 0
      s3.put('dns.tfstate', s3.objects.get('dns.tfstate')!.body)
      await rescan()
      expect(s3.requests.map(({ kind }) => kind)).toEqual(['list'])
    })

    it('keeps known stacks, marked with their age, when the second page of a listing fails', async () => {
      const { s3, rescan, snapshot, sourceNamed } = await scannedFleet()
      const { readAt } = await sourceNamed('s3://states')
      s3.pageSize = 1
      s3.objects.delete('dns.tfstate')
      s3.fault = ({ kind, page }) => kind === 'list' && page === 2 && FORBIDDEN
      expect(await rescan()).toMatchObject({ status: 'partial' })
      expect((await snapshot()).fleet.stacks.map(({ state }) => state?.summary?.writtenBy)).toEqual(
        Object.values(ALL_ON_1_5_7),
      )
      expect(await sourceNamed('s3://states')).toMatchObject({
        readAt,
        error: expect.stringContaining('s3:ListBucket'),
      })
    })

    it('retires a deleted state after a complete listing, and keeps its history', async () => {
      const { db, s3, rescan, snapshot } = await scannedFleet({ old: { version: '1.3.9', code: null }, dns: '1.5.7' })
      const { id } = (await snapshot()).fleet.stacks.find(({ code }) => !code)!
      s3.objects.delete('old.tfstate')
      expect(await rescan()).toMatchObject({ status: 'succeeded', stackCount: 1 })
      expect(await eventsOf(db, id)).toMatchObject([{ kind: 'retired' }, { kind: 'first_seen', to: '1.3.9' }])
    })

    it.each<[string, Fault]>([
      ['SlowDown', SLOW_DOWN],
      ['a cut body', 'cut'],
    ])('gets past %s', async (_, fault) => {
      const { s3, rescan, assessment } = await scannedFleet()
      s3.put('dns.tfstate', stateOf('dns', '1.5.6'))
      let faults = 2
      s3.fault = ({ kind }) => kind === 'get' && faults-- > 0 && fault
      expect(await rescan()).toMatchObject({ status: 'succeeded' })
      expect(stackNamed(await assessment(), 'dns').facts.stack.state).toMatchObject({
        fault: null,
        summary: { writtenBy: '1.5.6' },
      })
    })

    it.each<[string, Fault]>([
      ['forbidden', FORBIDDEN],
      ['failed', 'cut'],
    ])('keeps what it knew of a %s object, calls it unverified, and reads it when it can', async (reason, fault) => {
      const { s3, rescan, assessment } = await scannedFleet()
      s3.put('app.tfstate', `${stateOf('app', '1.5.7', { reads: ['network'] })}\n`)
      s3.fault = ({ key }) => key === 'app.tfstate' && fault
      expect(await rescan()).toMatchObject({ status: 'succeeded' })
      const during = await assessment()
      expect(verdictsOf(during)).toEqual({ app: 'unverified', dns: 'ready', network: 'ready' })
      expect(stackNamed(during, 'app').facts.stack.state).toMatchObject({
        fault: { reason },
        summary: { writtenBy: '1.5.7' },
      })
      s3.fault = () => false
      expect(await rescan()).toMatchObject({ statesRead: 1 })
      expect(verdictsOf(await assessment()).app).toBe('ready')
    })

    it.each([
      ['one state has changed', false],
      ['a new reader version reads them all again', true],
    ])('fails a bucket that denies every download, and keeps its reading, when %s', async (_, isNewReader) => {
      const { db, s3, rescan, snapshot, sourceNamed } = await scannedFleet()
      const { readAt } = await sourceNamed('s3://states')
      if (isNewReader) await db.stateObject.updateMany({ data: { settledBy: 0 } })
      else s3.put('dns.tfstate', stateOf('dns', '1.5.6'))
      s3.fault = ({ kind }) => kind === 'get' && FORBIDDEN
      expect(await rescan()).toMatchObject({ status: 'partial' })
      expect(await sourceNamed('s3://states')).toMatchObject({ readAt, error: expect.stringContaining('denied') })
      const { stacks, edges } = (await snapshot()).fleet
      expect(stacks.map(({ state }) => state?.summary?.writtenBy)).toEqual(Object.values(ALL_ON_1_5_7))
      expect(edges).toMatchObject([{ seenIn: ['code', 'state'] }])
      s3.fault = () => false
      expect(await rescan()).toMatchObject({ status: 'succeeded' })
    })

    it('reads the rest after more than 50 refused bodies in a row', async () => {
      const { s3, rescan, snapshot } = await scannedFleet()
      for (let index = 0; index < 120; index++) s3.put(`locked/${index}.tfstate`, stateOf('locked', '1.5.7'))
      s3.put('zone.tfstate', stateOf('zone', '1.9.8'))
      s3.fault = ({ key }) => key.startsWith('locked/') && FORBIDDEN
      expect(await rescan()).toMatchObject({ status: 'succeeded' })
      const states = (await snapshot()).fleet.stacks.map(({ state }) => state!)
      expect(states.filter(({ fault }) => fault?.reason === 'forbidden')).toHaveLength(120)
      expect(states.filter(({ summary }) => summary)).toHaveLength(4)
    })

    it('takes an object as it is when it is read, if it changed or went after the listing', async () => {
      const { s3, rescan, snapshot } = await scannedFleet()
      s3.put('dns.tfstate', stateOf('dns', '1.5.6'))
      s3.put('brief.tfstate', stateOf('brief', '1.5.7'))
      s3.fault = ({ kind }) => {
        if (kind === 'get' && s3.objects.delete('brief.tfstate')) s3.put('dns.tfstate', stateOf('dns', '1.4.7'))
        return false
      }
      expect(await rescan()).toMatchObject({ status: 'succeeded', stackCount: 3 })
      expect((await snapshot()).fleet.stacks[1]?.state?.summary?.writtenBy).toBe('1.4.7')
      expect(await rescan()).toMatchObject({ statesRead: 0 })
    })

    it('refuses a state past the size limit by name', async () => {
      const { s3, rescan, report } = await scannedFleet()
      s3.put('huge.tfstate', stateOf('huge', '1.5.7'), { size: MAX_STATE_BYTES + 1 })
      await rescan()
      expect((await report()).problems).toContainEqual(
        expect.objectContaining({ subject: 's3://states/huge.tfstate', message: expect.stringContaining('256 MiB') }),
      )
    })
  })

  describe('git faults', () => {
    it('keeps the code of a remote that cannot be reached, and catches up later', async () => {
      const { git, live, rescan, versions, sourceNamed } = await scannedFleet()
      const { readAt, commit } = await sourceNamed('live')
      live.commit({ 'dns/.terraform-version': '1.9.8' })
      git.mode = 'down'
      expect(await rescan()).toMatchObject({ status: 'partial' })
      expect(await versions()).toEqual(ALL_ON_1_5_7)
      expect(await sourceNamed('live')).toMatchObject({ readAt, commit, error: expect.stringContaining('live') })
      git.mode = 'up'
      expect(await rescan()).toMatchObject({ status: 'succeeded', foldersParsed: 1 })
      expect(await versions()).toEqual({ ...ALL_ON_1_5_7, dns: '1.9.8' })
    })

    it('follows a force-push', async () => {
      const { live, rescan, versions } = await scannedFleet()
      live.commit({ 'dns/.terraform-version': '1.9.8' })
      await rescan()
      live.git('reset', '--hard', 'HEAD~1')
      live.commit({ 'app/.terraform-version': '1.7.5' })
      expect(await rescan()).toMatchObject({ status: 'succeeded' })
      expect(await versions()).toEqual({ ...ALL_ON_1_5_7, app: '1.7.5' })
    })

    it('stops calling a stack ready when the tag that it uses is deleted', async () => {
      const { git, live, modules, rescan, assessment } = await scannedFleet()
      modules.release('v1.0.0', { 'main.tf': requires('>= 1.0') })
      live.commit({
        'dns/main.tf': `${backendOf('dns')}module "zone" { source = "git::${git.url}/modules.git?ref=v1.0.0" }\n`,
      })
      await rescan()
      expect(verdictsOf(await assessment()).dns).toBe('ready')
      modules.git('tag', '--delete', 'v1.0.0')
      await rescan()
      const { verdict, findings } = stackNamed(await assessment(), 'dns')
      expect(verdict).not.toBe('ready')
      expect(findings[0]?.message).toContain('v1.0.0')
    })

    it('clones again when its cache is damaged', async () => {
      const { cacheDirectory, live, rescan, versions } = await scannedFleet()
      const cached = readdirSync(cacheDirectory, { recursive: true, withFileTypes: true })
      const objects = cached.filter((entry) => entry.isFile() && entry.parentPath.includes('/objects/'))
      expect(objects.length).toBeGreaterThan(0)
      for (const { parentPath, name } of objects) overwrite(join(parentPath, name))
      live.commit({ 'dns/.terraform-version': '1.9.8' })
      expect(await rescan()).toMatchObject({ status: 'succeeded' })
      expect(await versions()).toEqual({ ...ALL_ON_1_5_7, dns: '1.9.8' })
    })
  })
}

/** Git's objects are read-only. */
function overwrite(file: string): void {
  rmSync(file)
  writeFileSync(file, 'damaged')
}
