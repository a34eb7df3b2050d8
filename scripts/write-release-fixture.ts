// Saves an embedded database as this release writes it, a migration as it exports it, and what it reads back from both.
import { execFileSync } from 'node:child_process'
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { brotliCompressSync, constants, gzipSync } from 'node:zlib'
import { required } from '@/lib/common/collections'
import { resolveConfig } from '@/lib/config/config'
import { parseConfigFile } from '@/lib/config/parse-file'
import { renderReport } from '@/lib/reports/render'
import { DORMANT_KEY, PLATFORM_BUCKET } from '@/lib/sample/platform-fleet'
import { writeSample } from '@/lib/sample/write-sample'
import { scanNow } from '@/lib/scan/scan-now'
import { eventsOf, recentlyRetired } from '@/lib/store/history'
import { openDatabase } from '@/lib/store/open'
import { findMigration, listMigrations, saveMigration } from '@/lib/store/saved-migrations'
import { loadSnapshot } from '@/lib/store/snapshot'
import { assess } from '@/lib/upgrades/assess'
import { parseTarget } from '@/lib/upgrades/kinds'
import { migrationOf } from '@/lib/upgrades/migrations'

const { version } = JSON.parse(readFileSync('package.json', 'utf8')) as { version: string }
const folder = join('test', 'fixtures', 'releases', version)
mkdirSync(folder, { recursive: true })
const save = (name: string, content: string | Buffer): void =>
  writeFileSync(join(folder, name), content, { flag: 'wx' })

const scratch = mkdtempSync(join(tmpdir(), 'tfleet-'))
const keeperCommand = [resolve('dist', 'tfleet.js'), 'embedded-database']
const { db, close } = await openDatabase({ kind: 'embedded', directory: join(scratch, 'database'), keeperCommand })
const file = writeSample(scratch)
const config = resolveConfig(parseConfigFile(file, readFileSync(file, 'utf8')), dirname(file), {}, scratch)

// Between two scans one stack is upgraded and one is retired.
await scanNow({ db, config, cacheDirectory: scratch })
writeFileSync(join(dirname(file), 'platform', 'prod', 'network', '.terraform-version'), '1.6.6\n')
rmSync(join(dirname(file), 'buckets', PLATFORM_BUCKET, DORMANT_KEY))
await scanNow({ db, config, cacheDirectory: scratch })

const now = new Date()
const { fleet, policy } = required(await loadSnapshot(db))
const assessment = assess(fleet, parseTarget('1.9.8'), policy, now)
await saveMigration(db, migrationOf(assessment, 'Spring', now), 'user@example.com')
const history: Record<string, unknown> = {}
for (const { id } of await db.stack.findMany({ select: { id: true } })) history[id] = await eventsOf(db, id)
const answers = {
  writtenAt: now,
  report: JSON.parse((await renderReport('json', { assessment })).body) as unknown,
  history,
  retired: await recentlyRetired(db, 10),
  migrations: await listMigrations(db),
}
save('answers.json.gz', gzipSync(JSON.stringify(answers)))
save('migration.json.gz', gzipSync(JSON.stringify(await findMigration(db, 'Spring'))))
await close()

const archive = execFileSync('tar', ['-c', '--numeric-owner', '-C', scratch, 'database'], { maxBuffer: Infinity })
// A cluster holds three nearly equal databases, which only a large window finds.
const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 }
save('database.tar.br', brotliCompressSync(archive, { params }))
rmSync(scratch, { recursive: true })
console.log(`Wrote ${folder}.`)
