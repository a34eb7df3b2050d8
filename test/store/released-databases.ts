import { readdirSync, readFileSync } from 'node:fs'
import { gunzipSync } from 'node:zlib'
import { parse } from 'csv-parse/sync'
import pg from 'pg'
import { expect, it } from 'vitest'
import { renderReport } from '@/lib/reports/render'
import { eventsOf, recentlyRetired } from '@/lib/store/history'
import { migrate, readMigrations } from '@/lib/store/migrate'
import { findMigration } from '@/lib/store/saved-migrations'
import { assess } from '@/lib/upgrades/assess'
import { parseTarget } from '@/lib/upgrades/kinds'
import { type MakeDatabase, openStore } from '../support/database'
import { scanSample } from '../support/fleet'
import { query } from '../support/postgres'

const FOLDER = 'test/fixtures/databases'

/** Makes the database as that version left it: its migrations alone, and its rows. */
async function restore(url: string, lastMigration: string, tables: Record<string, object[]>): Promise<void> {
  const client = new pg.Client(url)
  await client.connect()
  await migrate(
    client,
    readMigrations().filter(({ name }) => name <= lastMigration),
  )
  for (const [table, rows] of Object.entries(tables)) {
    await client.query(`INSERT INTO "${table}" SELECT * FROM json_populate_recordset(NULL::"${table}", $1)`, [
      JSON.stringify(rows),
    ])
  }
  for (const table of ['scans', 'stack_events'])
    await client.query(`SELECT setval('${table}_id_seq', max(id)) FROM ${table}`)
  await client.end()
}

export function describeReleasedDatabases(makeDatabase: MakeDatabase): void {
  it.each(readdirSync(FOLDER))('opens a database written as %s, whole, and scans into it', async (file) => {
    const { writtenAt, verdicts, tables } = JSON.parse(gunzipSync(readFileSync(`${FOLDER}/${file}`)).toString())
    const url = await makeDatabase()
    await restore(url, file.replace('.json.gz', ''), tables)

    const { db, snapshot, scan } = await openStore(url)
    const { fleet, policy } = await snapshot()
    const assessment = assess(fleet, parseTarget('1.9.8'), policy, new Date(writtenAt))
    expect(Object.values(verdicts).filter((verdict) => verdict === 'ready').length).toBeGreaterThan(5)
    // A check that was added since needs facts that only a new scan stores. Until then it is a gap.
    for (const { facts, findings } of assessment.stacks)
      if (verdicts[facts.id] === 'ready' && findings.some(({ remedy }) => remedy === 'Scan again.'))
        verdicts[facts.id] = 'unverified'
    expect(Object.values(verdicts)).not.toContain('ready')
    expect(Object.fromEntries(assessment.stacks.map(({ facts, verdict }) => [facts.id, verdict]))).toEqual(verdicts)
    expect(fleet.edges).toHaveLength(tables.edges.length)
    const migration = await findMigration(db, 'Spring')
    expect(migration).toEqual(tables.saved_migrations[0].content)
    const csv = (await renderReport('csv', { assessment, migration })).body
    const reported = parse<Record<string, string>>(csv, { columns: true }).map((row) => [
      row.name,
      row.version,
      row.verdict,
    ])
    const stored = tables.stacks.filter((row) => row.retired_at === null)
    expect(reported.sort()).toEqual(stored.map(({ id, name, version }) => [name, version ?? '', verdicts[id]]).sort())

    const [retired] = await recentlyRetired(db, 1)
    const events = await query(url, 'SELECT * FROM stack_events ORDER BY id')
    expect(JSON.parse(JSON.stringify(events))).toMatchObject(tables.stack_events.toSorted((a, b) => a.id - b.id))
    expect(await scan((await scanSample()).config)).toMatchObject({ status: 'succeeded' })
    const { stacks } = assess((await snapshot()).fleet, parseTarget('1.9.8'), policy, new Date())
    expect(stacks.filter(({ verdict }) => verdict === 'ready').length).toBeGreaterThan(5)
    expect((await eventsOf(db, retired!.id)).map(({ kind }) => kind)).toEqual(['returned', 'retired', 'first_seen'])
  })
}
