import { draftConfig } from '../draft/draft'
import { configFileOf, readConfigText } from '../inputs'
import type { SourceOptions } from '../options'
import { printNote, printResult, withProgress } from '../output'

export async function init(options: SourceOptions): Promise<void> {
  const file = configFileOf(options)
  const { text, summary } = await withProgress((say) => draftConfig(file, readConfigText(file), options, say))
  printResult(text)
  printNote(summary)
}
