import { docsIn } from '@/lib/common/docs'
import { UserError } from '@/lib/common/errors'
import { docsDirectory } from '@/lib/common/package-root'
import { withValidations } from '@/lib/fleet/link/validations'
import { renderReport } from '@/lib/reports/render'
import { readEvidence } from '@/lib/scan/read-evidence'
import { loadSnapshot } from '@/lib/store/snapshot'
import { assess } from '@/lib/upgrades'
import type { DataOptions, ReportOptions } from '../options'
import { hasColour, printNote, printResult } from '../output'
import { questionOf, targetOf } from '../question'
import { hasDatabase, readDatabase, storageFor } from '../storage'

export interface StoredReportOptions extends ReportOptions, DataOptions {
  sample?: boolean
  evidence?: string[]
}

export async function report(options: StoredReportOptions): Promise<void> {
  const question = questionOf(options)
  const results = await readEvidence(options.evidence ?? [])
  const own = storageFor(options)
  const sample = options.sample || !hasDatabase(own)
  const storage = storageFor({ ...options, sample })
  const snapshot = hasDatabase(storage) ? await readDatabase(storage, ({ db }) => loadSnapshot(db)) : null
  if (!snapshot) {
    const place = own.database.kind === 'server' ? 'the database that DATABASE_URL names' : own.directory
    throw new UserError(`No scan has finished in ${place}. Run \`tfleet scan\` first, or use \`tfleet check\`.`)
  }
  if (sample && !options.sample)
    printNote(`${own.directory} holds only the sample fleet, so this report is about that.`)

  const { fleet, policy } = snapshot
  const assessment = assess(withValidations(fleet, results), targetOf(question, policy), policy, new Date())
  const docs = docsIn(docsDirectory())
  const colour = !options.output && hasColour(process.stdout)
  printResult(
    (await renderReport(options.format, { ...question, assessment, sample, colour, docs })).body,
    options.output,
  )
}
