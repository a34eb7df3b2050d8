// Saves the rows of a small database under the name of the last migration, for later versions to prove themselves on.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { gzipSync } from 'node:zlib'
import pg from 'pg'
import { required } from '@/lib/common/collections'
import { resolveConfig } from '@/lib/config/config'
import { parseConfigFile } from '@/lib/config/parse-file'
import { DORMANT_KEY, PLATFORM_BUCKET } from '@/lib/sample/platform-fleet'
import { writeSample } from '@/lib/sample/write-sample'
import { scanNow } from '@/lib/scan/scan-now'
import { readMigrations } from '@/lib/store/migrate'
import { openDatabase } from '@/lib/store/open'
import { saveMigration } from '@/lib/store/saved-migrations'
import { loadSnapshot } from '@/lib/store/snapshot'
import { assess } from '@/lib/upgrades/assess'
import { parseTarget } from '@/lib/upgrades/kinds'
import { migrationOf } from '@/lib/upgrades/migrations'
import { startMemoryDatabase } from './memory-database'

const scratch = mkdtempSync(join(tmpdir(), 'tfleet-'))
const memory = await startMemoryDatabase()
const { db, close } = await openDatabase({ kind: 'server', url: memory.url })
const file = writeSample(scratch)
const config = resolveConfig(parseConfigFile(file, readFileSync(file, 'utf8')), dirname(file), {}, scratch)
const scan = (): Promise<unknown> => scanNow({ db, config, cacheDirectory: scratch })

// Between two scans one stack is bumped and one is retired, so that every kind of row exists.
await scan()
writeFileSync(join(dirname(file), 'platform', 'prod', 'network', '.terraform-version'), '1.6.6\n')
rmSync(join(dirname(file), 'buckets', PLATFORM_BUCKET, DORMANT_KEY))
await scan()

const now = new Date()
const { fleet, policy } = required(await loadSnapshot(db))
const assessment = assess(fleet, parseTarget('1.9.8'), policy, now)
await saveMigration(db, migrationOf(assessment, 'Spring', now), 'user@example.com')
await close()

const client = new pg.Client(memory.url)
await client.connect()
const tables: Record<string, unknown> = {}
// In the order of their creation, in which every foreign key can be met.
const { rows: names } = await client.query<{ name: string }>(
  `SELECT relname AS name FROM pg_class
   WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace AND relname <> '_prisma_migrations' ORDER BY oid`,
)
for (const { name } of names) tables[name] = (await client.query(`SELECT * FROM "${name}"`)).rows
await client.end()
await memory.stop()
rmSync(scratch, { recursive: true })

const verdicts = Object.fromEntries(assessment.stacks.map(({ facts, verdict }) => [facts.id, verdict]))
const fixture = join('test', 'fixtures', 'databases', `${required(readMigrations().at(-1)).name}.json.gz`)
mkdirSync(dirname(fixture), { recursive: true })
writeFileSync(fixture, gzipSync(JSON.stringify({ writtenAt: now, verdicts, tables })), { flag: 'wx' })
console.log(`Wrote ${fixture}.`)
