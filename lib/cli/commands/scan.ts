import { UserError } from '@/lib/common/errors'
import { formatNumber, plural } from '@/lib/common/text'
import { scanNow } from '@/lib/scan/scan-now'
import type { ScanRecord } from '@/lib/store/scans'
import { collectGarbageSooner } from '../heap'
import { configToScan } from '../inputs'
import type { DataOptions, SourceOptions } from '../options'
import { printResult, withProgress } from '../output'
import { storageFor, withDatabase } from '../storage'

export async function scan(options: SourceOptions & DataOptions): Promise<void> {
  collectGarbageSooner()
  const storage = storageFor(options)
  const config = await configToScan(options, storage.directory)
  const record = await withProgress((say) => {
    say('opening the database')
    return withDatabase(storage, ({ db }) => scanNow({ db, config, cacheDirectory: storage.cacheDirectory }, say))
  })
  if (record.status !== 'failed') printResult(summaryOf(record))
  if (record.error) throw new UserError(record.error)
}

function summaryOf({ stackCount, statesListed, statesRead, foldersParsed }: ScanRecord): string {
  const objects = `${formatNumber(statesRead)} of ${plural(statesListed, 'object')}`
  return `Stored ${plural(stackCount, 'stack')}. Read ${objects} and parsed ${plural(foldersParsed, 'folder')}.\n`
}
