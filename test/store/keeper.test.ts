import { cpSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest'
import { type Migration, parseMigration } from '@/lib/planner/migration'
import { openDatabase } from '@/lib/store/open'
import { deleteMigration, findMigration, listMigrations, saveMigration } from '@/lib/store/saved-migrations'
import { migrationOf } from '@/lib/upgrades/migrations'
import { bundledCli } from '../support/cli'
import { query } from '../support/postgres'
import { assessStacks } from '../support/readiness'
import { temporaryDirectory } from '../support/temporary'
import { until } from '../support/until'

async function open(directory: string) {
  const notes: string[] = []
  const keeperCommand = [await bundledCli(), 'embedded-database']
  return { ...(await openDatabase({ kind: 'embedded', directory, keeperCommand }, (note) => notes.push(note))), notes }
}

async function using<Result>(directory: string, use: (opened: Awaited<ReturnType<typeof open>>) => Promise<Result>) {
  const opened = await open(directory)
  return use(opened).finally(opened.close)
}

const namesIn = (directory: string) =>
  using(directory, async ({ db }) => (await listMigrations(db)).map(({ name }) => name).sort())
const entriesIn = (folder: string) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path))

let spring: Migration
let template: string
/** Holds the saved migration Spring. Copying a database is much quicker than making one. */
function dataFolder() {
  const root = temporaryDirectory()
  cpSync(template, root, { recursive: true })
  const directory = join(root, 'database')
  return { directory, cluster: join(directory, 'cluster'), copies: join(root, 'saved-migrations') }
}

beforeAll(async () => {
  spring = migrationOf(await assessStacks('1.9.8', { app: '1.5.7' }), 'Spring', new Date('2025-03-01'))
  template = temporaryDirectory()
  await using(join(template, 'database'), ({ db }) => saveMigration(db, spring, 'user@example.com'))
})

describe('saved migrations', () => {
  it('come back whole when the database is made anew, and deleted ones do not', async () => {
    const { directory } = dataFolder()
    const odd = { ...spring, name: '../Q1/Ünï: *' }
    const before = await using(directory, async ({ db }) => {
      for (const migration of [odd, { ...spring, name: 'Dropped' }]) await saveMigration(db, migration, null)
      expect(await saveMigration(db, { ...spring, createdAt: '2025-04-01T00:00:00.000Z' }, null)).toBe(false)
      await deleteMigration(db, 'Dropped')
      return listMigrations(db)
    })
    rmSync(directory, { recursive: true })
    await using(directory, async ({ db, notes }) => {
      expect(new Set(await listMigrations(db))).toEqual(new Set(before))
      expect([await findMigration(db, 'Spring'), await findMigration(db, odd.name)]).toEqual([spring, odd])
      expect(notes).toEqual([expect.stringMatching(/brought back: .*Spring/)])
    })
  })

  it('stand as they were last left when the database has lost its latest writes', async () => {
    const { directory } = dataFolder()
    await using(directory, ({ db }) => saveMigration(db, { ...spring, name: 'Dropped' }, null))
    const earlier = temporaryDirectory()
    cpSync(directory, earlier, { recursive: true })
    const second = { ...spring, createdAt: '2025-04-01T00:00:00.000Z', names: {} }
    await using(directory, async ({ db }) => {
      for (const name of ['Dropped', 'Spring']) await deleteMigration(db, name)
      for (const migration of [second, { ...spring, name: 'Autumn' }]) await saveMigration(db, migration, null)
    })
    rmSync(directory, { recursive: true })
    cpSync(earlier, directory, { recursive: true })
    await using(directory, async ({ db }) => {
      expect((await listMigrations(db)).map(({ name }) => name)).toEqual(['Spring', 'Autumn'])
      expect(await findMigration(db, 'Spring')).toEqual(second)
    })
  })

  it('of a database that has no copies get them, as files that --plan takes', async () => {
    const { directory, copies } = dataFolder()
    rmSync(copies, { recursive: true })
    expect(await namesIn(directory)).toEqual(['Spring'])
    expect(entriesIn(copies).map((file) => parseMigration(file, readFileSync(file, 'utf8')))).toEqual([spring])
  })

  it('are neither saved nor deleted when that cannot be made durable', async () => {
    const { directory, copies } = dataFolder()
    await using(directory, async ({ db }) => {
      rmSync(copies, { recursive: true })
      writeFileSync(copies, 'in the way')
      await expect(saveMigration(db, { ...spring, name: 'Autumn' }, null)).rejects.toThrow(`kept in ${copies}`)
      await expect(deleteMigration(db, 'Spring')).rejects.toThrow(`kept in ${copies}`)
      expect(await listMigrations(db)).toMatchObject([{ name: 'Spring' }])
    })
  })

  it('are not passed over when a copy is cut off', async () => {
    const { directory, copies } = dataFolder()
    await using(directory, ({ url }) => query(url, 'DELETE FROM saved_migrations'))
    const [file] = entriesIn(copies)
    writeFileSync(file!, readFileSync(file!).subarray(0, 100))
    await expect(open(directory)).rejects.toThrow(`${file} cannot be brought back`)
  })
})

describe('a database that was restored', () => {
  it('from a backup that dropped empty folders opens whole, and says so', async () => {
    const { directory, cluster, copies } = dataFolder()
    rmSync(copies, { recursive: true })
    for (const path of entriesIn(cluster).reverse())
      if (statSync(path).isDirectory() && readdirSync(path).length === 0) rmdirSync(path)
    await using(directory, async ({ db, notes }) => {
      expect(await findMigration(db, 'Spring')).toEqual(spring)
      expect(notes).toEqual([expect.stringContaining('a backup drops empty folders')])
    })
  })

  it.each([
    ['global/pg_control', /control file.* damaged.* move it away/],
    ['PG_VERSION', /PG_VERSION.* damaged.* move it away/],
  ])('with a ruined %s is called damaged, with the cause', async (file, message) => {
    const { directory, cluster } = dataFolder()
    if (file === 'PG_VERSION') rmSync(join(cluster, file))
    else writeFileSync(join(cluster, file), readFileSync(join(cluster, file)).fill(7, 16))
    await expect(open(directory)).rejects.toThrow(message)
  })
})

describe('space', () => {
  const MIB = 2 ** 20
  const REWRITE = 'UPDATE churn SET n = n + 1'
  const FILL = "CREATE TABLE churn AS SELECT 0 AS n, repeat('x', 1000) AS filler FROM generate_series(1, 6000)"
  const sizeAt = async (url: string) => Number((await query(url, "SELECT pg_relation_size('churn') AS size"))[0].size)

  it('of replaced rows and of the log is used again while the database stays up', async () => {
    const { directory, cluster } = dataFolder()
    const { url, close } = await open(directory)
    onTestFinished(close)
    await query(url, FILL)
    const first = await sizeAt(url)
    for (let round = 0; round < 6; round++) {
      const [{ position }] = await query(
        url,
        `WITH done AS (${REWRITE}) SELECT pg_current_wal_lsn() + ${4 * MIB} AS position`,
      )
      const isPast = 'SELECT FROM pg_control_checkpoint() WHERE redo_lsn > $1'
      await until('a checkpoint', async () => (await query(url, isPast, [position])).length)
    }
    expect(await sizeAt(url)).toBeLessThan(first * 3.1)
    expect(readdirSync(join(cluster, 'pg_wal')).filter((name) => /^\d/.test(name)).length).toBeLessThanOrEqual(2)
  })

  it('is also used again when the database runs for one small change at a time', async () => {
    const { directory } = dataFolder()
    await using(directory, ({ url }) => query(url, FILL.replace('6000', '700')))
    const sizes: number[] = []
    for (let round = 0; round < 3; round++)
      sizes.push(await using(directory, ({ url }) => query(url, REWRITE).then(() => sizeAt(url))))
    expect(sizes[2]).toBeLessThan(sizes[0]! * 1.1)
  })
})
