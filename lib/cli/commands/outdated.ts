import { join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { type OutdatedFormat, outdatedReport, type OutdatedRow, outdatedRow } from '@/lib/reports/outdated'
import { outlookOf, upgradablesOf } from '@/lib/upgrades'
import { configToScan, userCacheDirectory } from '../inputs'
import type { SourceOptions } from '../options'
import { hasColour, printResult, withProgress } from '../output'
import { viewFleet } from '../view-fleet'

export interface OutdatedOptions extends SourceOptions {
  format: OutdatedFormat
  output?: string
}

export async function outdated({ format, output, ...sources }: OutdatedOptions): Promise<void> {
  const view = await viewFleet(await configToScan(sources, join(userCacheDirectory(), 'sample')))
  const upgradables = upgradablesOf(view)
  const rows = await withProgress(async (say) => {
    const judged: OutdatedRow[] = []
    for (const [index, upgradable] of upgradables.entries()) {
      say(`judging ${upgradable.name} (${index + 1} of ${upgradables.length})`)
      // Lets the progress show.
      await setImmediate()
      judged.push(outdatedRow(upgradable, outlookOf(view, upgradable)))
    }
    return judged
  })
  printResult(outdatedReport(view, rows, format, !output && hasColour(process.stdout)), output)
}
