import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import { brotliDecompressSync, gunzipSync } from 'node:zlib'
import { describe, expect, it } from 'vitest'
import { type Migration, parseMigration } from '@/lib/planner/migration'
import type { Report } from '@/lib/reports/json-schema'
import { renderReport } from '@/lib/reports/render'
import { eventsOf, recentlyRetired } from '@/lib/store/history'
import { openDatabase } from '@/lib/store/open'
import { findMigration, listMigrations } from '@/lib/store/saved-migrations'
import { loadSnapshot } from '@/lib/store/snapshot'
import { assess } from '@/lib/upgrades/assess'
import { parseTarget } from '@/lib/upgrades/kinds'
import type { Assessment } from '@/lib/upgrades/target'
import { bundledCli, tfleet } from '../support/cli'
import { temporaryDirectory, writeFiles } from '../support/temporary'

const FOLDER = 'test/fixtures/releases'

/** A later release may add fields and reword its findings. All the rest of a report is what was stored. */
function factsOf({ summary, stacks, edges }: Report) {
  return { summary, stacks: stacks.map(({ findings, ...stack }) => stack), edges }
}

function approvedPlanOf({ plan: { waves, releases, unplanned } }: Report) {
  const steps = waves.map(({ number, requests, steps }) => ({
    number,
    requests,
    steps: steps.map(({ progress, ...step }) => step),
  }))
  return { waves: steps, releases, unplanned }
}

/** A release did not store what later rules need. Until the next scan that is a gap, and changes no other verdict. */
function untilNextScan(report, { byId }: Assessment) {
  const awaitsScan = ({ id, verdict }) =>
    verdict === 'ready' &&
    byId.get(id)!.findings.some(({ severity, remedy }) => severity === 'gap' && remedy === 'Scan again.')
  const count = report.stacks.filter(awaitsScan).length
  const { ready, unverified } = report.summary
  return {
    ...report,
    summary: { ...report.summary, ready: ready - count, unverified: unverified + count },
    stacks: report.stacks.map((stack) => (awaitsScan(stack) ? { ...stack, verdict: 'unverified' } : stack)),
  }
}

describe.each(readdirSync(FOLDER))('what release %s wrote', (release) => {
  const read = (name: string) => readFileSync(join(FOLDER, release, name))
  const answers = JSON.parse(gunzipSync(read('answers.json.gz')).toString())
  const exportedText = gunzipSync(read('migration.json.gz')).toString()
  const exported: Migration = JSON.parse(exportedText)

  function dataFolder(): string {
    const folder = temporaryDirectory()
    execFileSync('tar', ['-x', '--no-same-owner', '-C', folder], {
      input: brotliDecompressSync(read('database.tar.br')),
    })
    return folder
  }

  it('opens as an embedded database, with its fleet, history and saved migration, which then outlives it', async () => {
    const directory = join(dataFolder(), 'database')
    const location = { kind: 'embedded', directory, keeperCommand: [await bundledCli(), 'embedded-database'] } as const
    const { db, close } = await openDatabase(location)
    try {
      const { fleet, policy } = (await loadSnapshot(db))!
      const assessment = assess(fleet, parseTarget('1.9.8'), policy, new Date(answers.writtenAt))
      const report = JSON.parse((await renderReport('json', { assessment })).body)
      expect(factsOf(report)).toMatchObject(factsOf(untilNextScan(answers.report, assessment)))
      const awaitingScan = assessment.stacks.filter(({ facts, hasReachedTarget }) => facts.code && !hasReachedTarget)
      expect(awaitingScan.map(({ verdict }) => verdict)).not.toContain('ready')

      const history: Record<string, unknown> = {}
      for (const { id } of await db.stack.findMany({ select: { id: true } })) history[id] = await eventsOf(db, id)
      expect(history).toEqual(answers.history)
      expect(await recentlyRetired(db, 10)).toEqual(answers.retired)
      expect(await listMigrations(db)).toEqual(answers.migrations)
      expect(await findMigration(db, exported.name)).toEqual(exported)
    } finally {
      await close()
    }

    rmSync(directory, { recursive: true })
    const anew = await openDatabase(location)
    const restored = await Promise.all([listMigrations(anew.db), findMigration(anew.db, exported.name)]).finally(
      anew.close,
    )
    expect(restored).toEqual([answers.migrations, exported])
  })

  it('is read whole as an exported migration, and reported as it was approved', async () => {
    expect(parseMigration('plan.json', exportedText)).toEqual(exported)

    const cwd = writeFiles(dataFolder(), { 'plan.json': exportedText })
    const { stdout } = await tfleet(['report', '--data-dir', cwd, '--plan', 'plan.json', '--format', 'json'], { cwd })
    const report: Report = JSON.parse(stdout)
    expect(report.plan.migration).toMatchObject({ name: exported.name, createdAt: exported.createdAt })
    expect(approvedPlanOf(report)).toMatchObject(approvedPlanOf(answers.report))
  })
})
