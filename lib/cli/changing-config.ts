import { statSync } from 'node:fs'
import { messageOf } from '@/lib/common/errors'
import type { Config } from '@/lib/config/config'
import type { CurrentConfig } from '@/lib/scan/worker'
import { configFileOf, parseConfig, readConfigText, requireSources } from './inputs'
import type { SourceOptions } from './options'

/**
 * For a process that outlives edits to tfleet.yaml. Each call reads the file, and parses it if it has changed.
 * @param first what the options gave at the start
 */
export function changingConfig(options: SourceOptions, first: Config): () => CurrentConfig {
  let file = options.sample ? null : configFileOf(options)
  let current: CurrentConfig = { config: first, error: null }
  // A pipe can be read only once.
  if (options.sample || (file && !statSync(file).isFile())) return () => current

  let lastText: string | null = null
  return () => {
    let text: string | null = null
    try {
      // A file that has gone is an error. Going on with the flags alone would drop its holds.
      file = configFileOf(options) ?? file
      text = readConfigText(file)
      if (text !== lastText) current = { config: requireSources(parseConfig(file, text, options)), error: null }
    } catch (error) {
      current = { config: current.config, error: messageOf(error) }
    }
    lastText = text
    return current
  }
}
