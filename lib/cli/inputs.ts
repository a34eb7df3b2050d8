import { existsSync, lstatSync, readFileSync, realpathSync, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { dirname, join, resolve } from 'node:path'
import { UserError } from '@/lib/common/errors'
import { decodeText } from '@/lib/common/text'
import { type Config, hasSources, resolveConfig, type SourceFlags } from '@/lib/config/config'
import { parseConfigFile } from '@/lib/config/parse-file'
import { causeOf } from '@/lib/sources/system-errors'
import type { SourceOptions } from './options'

const DEFAULT_CONFIG = 'tfleet.yaml'
const MIB = 1024 * 1024
const MAX_CONFIG_BYTES = 4 * MIB

/** A file that an option names. */
export function readInput(file: string, maxBytes: number): Uint8Array {
  try {
    if (statSync(file).size <= maxBytes) return readFileSync(file)
  } catch (error) {
    throw new UserError(`Cannot read ${file}: ${causeOf(error)}.`)
  }
  throw new UserError(`${file} is larger than the limit of ${maxBytes / MIB} MiB.`)
}

export function readConfigText(file: string | null): string {
  return file ? decodeText(readInput(file, MAX_CONFIG_BYTES)) : ''
}

export function parseConfig(file: string | null, text: string, flags: SourceFlags): Config {
  const path = file ?? DEFAULT_CONFIG
  return resolveConfig(parseConfigFile(path, text), dirname(resolve(path)), flags, process.cwd())
}

export function configFrom(file: string | null, flags: SourceFlags): Config {
  return parseConfig(file, readConfigText(file), flags)
}

/** The file that `--config` names, else the one in the working folder. A link that leads nowhere counts as one. */
export function configFileOf({ config }: Pick<SourceOptions, 'config'>): string | null {
  if (config) return config
  const found = [DEFAULT_CONFIG, 'tfleet.yml'].filter((name) => lstatSync(name, { throwIfNoEntry: false }))
  const distinct = new Set(found.map((name) => (existsSync(name) ? realpathSync(name) : name)))
  if (distinct.size > 1)
    throw new UserError('Both tfleet.yaml and tfleet.yml exist. Delete one, or choose with --config.')
  return found[0] ?? null
}

export function ownConfig(options: SourceOptions): Config {
  return configFrom(configFileOf(options), options)
}

/** @param sampleDirectory where the sample fleet is written, if it is asked for */
export async function configToScan(options: SourceOptions, sampleDirectory: string): Promise<Config> {
  if (options.sample)
    return configFrom((await import('@/lib/sample/write-sample')).writeSample(sampleDirectory), {
      providerSchema: options.providerSchema,
      evidence: options.evidence,
    })
  return requireSources(ownConfig(options))
}

export function requireSources(config: Config): Config {
  if (hasSources(config)) return config
  throw new UserError('There is nothing to scan. Give --repo or --state, list them in tfleet.yaml, or try --sample.')
}

/** For the commands that have no data folder, and may run inside a repo that must stay clean. */
export function userCacheDirectory(): string {
  return join(process.env.XDG_CACHE_HOME || join(homedir(), '.cache'), 'tfleet')
}
