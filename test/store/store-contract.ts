import { readFileSync } from 'node:fs'
import pg from 'pg'
import { describe, expect, it, onTestFinished } from 'vitest'
import { orderFor } from '@/lib/scan/session'
import { migrate, readMigrations } from '@/lib/store/migrate'
import { openQueue } from '@/lib/store/queue'
import { deleteMigration, findMigration, listMigrations, saveMigration } from '@/lib/store/saved-migrations'
import { failScan, findScan, requestScan, startCommandScan, startDueScan } from '@/lib/store/scans'
import {
  claimTask,
  expireLeases,
  finishTask,
  reclaimLapsedTasks,
  runnableTasks,
  runningScan,
  sourceErrors,
} from '@/lib/store/tasks'
import { migrationOf } from '@/lib/upgrades/migrations'
import { diffSchema } from '@/scripts/schema-diff'
import { configOf } from '../sources/settings'
import { type MakeDatabase, openStore } from '../support/database'
import { loadConfig, writeFleet } from '../support/fleet'
import { query } from '../support/postgres'
import { assessStacks, fleetOf } from '../support/readiness'

const HOUR = 3_600_000
const ORDER = orderFor(configOf({ states: ['s3://states'], repos: ['/live'] }))

/** What must hold on the embedded database and on a server alike. */
export function describeStore(makeDatabase: MakeDatabase): void {
  async function connectTo(url: string) {
    const client = new pg.Client(url)
    await client.connect()
    onTestFinished(() => client.end())
    return client
  }

  describe('migrations', () => {
    it('give exactly the schema that Prisma describes, and a changed schema is noticed', async () => {
      const { url } = await openStore(await makeDatabase())
      const schema = readFileSync('prisma/schema.prisma', 'utf8')
      expect(await diffSchema(url, schema)).toBe('')
      expect(await diffSchema(url, schema.replace('model Stack {', 'model Stack {\n  note String?'))).toContain(
        '"note"',
      )
    })

    it('are applied once when processes race', async () => {
      const url = await makeDatabase()
      const clients = await Promise.all([1, 2, 3].map(() => connectTo(url)))
      const applied = await Promise.all(clients.map((client) => migrate(client)))
      expect(applied.flat()).toEqual(readMigrations().map(({ name }) => name))
    })

    it('leave the database as it was when one fails', async () => {
      const { url } = await openStore(await makeDatabase())
      const added = [
        { name: '9998_good', sql: 'CREATE TABLE half_done (id int)' },
        { name: '9999_bad', sql: 'ALTER TABLE nowhere ADD x int' },
      ]
      await expect(migrate(await connectTo(url), [...readMigrations(), ...added])).rejects.toThrow('is as it was')
      expect(await query(url, "SELECT to_regclass('half_done') AS found")).toEqual([{ found: null }])
    })

    it('refuse a database of a newer tfleet, and a migration that was edited', async () => {
      const client = await connectTo((await openStore(await makeDatabase())).url)
      await expect(migrate(client, [])).rejects.toThrow('newer tfleet')
      const edited = readMigrations().map(({ name, sql }) => ({ name, sql: `${sql}\n` }))
      await expect(migrate(client, edited)).rejects.toThrow('was edited')
    })
  })

  describe('a database that is not empty', () => {
    const HISTORY = 'CREATE TABLE _prisma_migrations (migration_name text, checksum text, finished_at timestamptz)'
    const tablesAt = (url: string) => query(url, 'SELECT schemaname, tablename FROM pg_tables ORDER BY 1, 2')
    const NAMES = readMigrations().map(({ name }) => name)

    it.each([
      ['a table', 'CREATE TABLE orders (id int)', 'public.orders'],
      ["a table with one of tfleet's names", 'CREATE TABLE stacks (id int)', 'public.stacks'],
      ['a table in another schema', 'CREATE SCHEMA shop; CREATE TABLE shop.orders (id int)', 'shop.orders'],
      ['a table beside an empty history', `${HISTORY}; CREATE TABLE orders (id int)`, 'public.orders'],
      [
        "another application's history, even of an unfinished migration",
        `${HISTORY}; INSERT INTO _prisma_migrations VALUES ('20240101_init', '', NULL)`,
        'public._prisma_migrations',
      ],
      [
        "another application's queue",
        "CREATE SCHEMA pgboss; CREATE TABLE pgboss.queue AS SELECT 'emails' AS name",
        'pgboss.queue',
      ],
    ])('is refused and left as it is when it holds %s', async (_, sql, named) => {
      const url = await makeDatabase()
      onTestFinished(async () => void (await query(url, 'DROP SCHEMA IF EXISTS shop CASCADE')))
      await query(url, sql)
      const before = await tablesAt(url)
      await expect(openStore(url)).rejects.toThrow(`another application's tables: ${named}. Nothing was changed.`)
      expect(await tablesAt(url)).toEqual(before)
    })

    it("is taken when it holds only views and an extension's tables", async () => {
      const url = await makeDatabase()
      onTestFinished(async () => void (await query(url, 'ALTER EXTENSION plpgsql DROP TABLE spatial_ref_sys')))
      await query(
        url,
        `CREATE VIEW monitoring AS SELECT 1 AS up;
         CREATE TABLE spatial_ref_sys (srid int); ALTER EXTENSION plpgsql ADD TABLE spatial_ref_sys`,
      )
      expect(await migrate(await connectTo(url))).toEqual(NAMES)
    })

    it("is taken when only tfleet's own queue is left in it", async () => {
      const { url } = await openStore(await makeDatabase())
      await (await openQueue(url, (error) => expect.unreachable(error.message))).close()
      await query(url, 'DROP SCHEMA public CASCADE; CREATE SCHEMA public')
      expect(await migrate(await connectTo(url))).toEqual(NAMES)
    })

    it("stays tfleet's when a table is added to it later", async () => {
      const { url } = await openStore(await makeDatabase())
      await query(url, 'CREATE TABLE team_notes (id int)')
      expect(await migrate(await connectTo(url))).toEqual([])
    })
  })

  describe('scans', () => {
    it('start one at a time, however many ask at once', async () => {
      const { db } = await openStore(await makeDatabase())
      const started = await Promise.all(
        [1, 2].flatMap(() => [startCommandScan(db, ORDER), startDueScan(db, ORDER, HOUR)]),
      )
      expect(started.filter((id) => id !== null)).toHaveLength(1)
    })

    it('are due after the interval, or when asked for; waiting requests are one', async () => {
      const { db, url } = await openStore(await makeDatabase())
      const first = (await startDueScan(db, ORDER, HOUR))!
      const { startedAt } = await findScan(db, first)
      expect(Math.abs(Date.parse(startedAt!) - Date.now())).toBeLessThan(HOUR)
      await failScan(db, first, 'stopped')
      expect(await startDueScan(db, ORDER, HOUR)).toBeNull()

      const requests = await Promise.all([requestScan(db, 'request', 'a'), requestScan(db, 'request', 'b')])
      expect(requests[1].id).toBe(requests[0].id)
      expect(await startDueScan(db, ORDER, HOUR)).toBe(requests[0].id)
      await failScan(db, requests[0].id, 'stopped')

      await query(url, "UPDATE scans SET started_at = started_at - interval '61 minutes'")
      expect(await findScan(db, (await startDueScan(db, ORDER, HOUR))!)).toMatchObject({ trigger: 'schedule' })
    })

    it('keep a bounded history, but always the scan that is served', async () => {
      const store = await openStore(await makeDatabase())
      const served = await store.scan(loadConfig(writeFleet(fleetOf({ app: '1.5.7' }))))
      await query(
        store.url,
        "INSERT INTO scans (status, trigger) SELECT 'failed', 'schedule' FROM generate_series(1, 600)",
      )
      await failScan(store.db, (await startCommandScan(store.db, ORDER))!, 'stopped')
      expect(await store.db.scan.count()).toBe(501)
      expect((await store.snapshot()).scanId).toBe(served.id)
    })
  })

  describe('tasks', () => {
    async function firstTask() {
      const store = await openStore(await makeDatabase())
      const scanId = (await startCommandScan(store.db, ORDER))!
      const runnable = await runnableTasks(store.db, scanId)
      const lapse = () =>
        expireLeases(store.db, new Date(Date.now() + HOUR)).then(() => reclaimLapsedTasks(store.db, scanId))
      return { ...store, scanId, runnable, id: runnable[0]!.id, lapse }
    }

    it('keep a lease that was renewed since the database started', async () => {
      const { db, id, scanId } = await firstTask()
      await claimTask(db, id)
      await expireLeases(db, new Date(Date.now() - HOUR))
      await reclaimLapsedTasks(db, scanId)
      expect(await runningScan(db)).toMatchObject({ id: scanId, isSilent: false })
      expect(await claimTask(db, id)).toBeNull()
    })

    it('list the buckets before code is read, and go to one process each', async () => {
      const { db, runnable, id } = await firstTask()
      expect(runnable).toMatchObject([{ kind: 'list', source: 's3://states' }])
      expect((await Promise.all([claimTask(db, id), claimTask(db, id)])).filter(Boolean)).toHaveLength(1)
    })

    it('stay with a live process, and cannot be finished by one that lost its lease', async () => {
      const { db, scanId, id, lapse } = await firstTask()
      const lost = (await claimTask(db, id))!
      await reclaimLapsedTasks(db, scanId)
      expect(await claimTask(db, id)).toBeNull()
      await lapse()
      const current = (await claimTask(db, id))!
      const writers: string[] = []
      await finishTask(db, lost, async () => void writers.push('lost'))
      await finishTask(db, current, async () => void writers.push('current'))
      expect(writers).toEqual(['current'])
    })

    it('fail after they have killed three processes, and the scan goes on', async () => {
      const { db, scanId, id, lapse } = await firstTask()
      for (let deaths = 0; deaths < 3; deaths++) await claimTask(db, id).then(lapse)
      expect((await sourceErrors(db, scanId)).get('s3://states')).toContain('died 3 times')
      expect(await runnableTasks(db, scanId)).toMatchObject([{ kind: 'repo' }])
    })

    it('are queued once, with nothing but their number and the name of their source', async () => {
      const { url, runnable, id } = await firstTask()
      const queue = await openQueue(url, (error) => expect.unreachable(error.message))
      onTestFinished(queue.close)
      await queue.offer(runnable)
      await queue.offer(runnable)
      expect(await query(url, 'SELECT data FROM pgboss.job')).toEqual([{ data: { task: id, source: 's3://states' } }])
      expect(await queue.take()).toMatchObject({ task: id })
      expect(await queue.take()).toBeNull()
    })
  })

  it('reads back what it saves for releases that could not be targets themselves', async () => {
    const { db } = await openStore(await makeDatabase())
    const stacks = {
      net: '0.11.14',
      ancient: { version: '0.10.8', reads: ['net'] },
      beta: '1.6.0-beta1',
      tofu: 'tofu-1.6.2',
    }
    const partner = 'partners: [{ name: acme, version: 0.9.11, reads: ["s3://states/net*"] }]'
    for (const target of ['0.12.31', '1.99.0', 'tofu-1.9.1']) {
      const migration = migrationOf(await assessStacks(target, stacks, partner), target, new Date())
      await saveMigration(db, migration, null)
      expect(await findMigration(db, target)).toEqual(migration)
    }
  })

  it('refuses a saved migration that is malformed, names the field, and can still delete it', async () => {
    const { db, url } = await openStore(await makeDatabase())
    await saveMigration(db, migrationOf(await assessStacks('1.9.8', { app: '1.5.7' }), 'Spring', new Date()), null)
    await query(
      url,
      `UPDATE saved_migrations SET content = replace(content::text, '"to":"1.9.8"', '"to":"1.9.8; rm"')::json`,
    )
    await expect(findMigration(db, 'Spring')).rejects.toThrow('"Spring" cannot be read: "plan.waves.0.steps.0.to"')
    expect(await deleteMigration(db, 'Spring')).toBe(true)
  })

  it('keeps a saved migration as it was approved', async () => {
    const store = await openStore(await makeDatabase())
    await store.scan(loadConfig(writeFleet(fleetOf({ app: '1.5.7' }))))
    const name = "Q1 '; DROP TABLE stacks; --"
    const approved = migrationOf(await store.assessment('1.9.8'), name, new Date())
    expect(await saveMigration(store.db, approved, 'user@example.com')).toBe(true)
    expect(await saveMigration(store.db, migrationOf(await store.assessment('1.7.5'), name, new Date()), null)).toBe(
      false,
    )
    expect(await findMigration(store.db, name)).toEqual(approved)
    expect(await findMigration(store.db, 'nul\0')).toBeNull()
    expect(await listMigrations(store.db)).toEqual([
      { name, target: '1.9.8', createdAt: approved.createdAt, createdBy: 'user@example.com' },
    ])
    expect([await deleteMigration(store.db, name), await deleteMigration(store.db, name)]).toEqual([true, false])
  })
}
