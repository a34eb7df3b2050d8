import { readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { type Config, resolveConfig } from '@/lib/config/config'
import { parseConfigFile } from '@/lib/config/parse-file'
import type { Fleet } from '@/lib/fleet/model'
import { writeSample } from '@/lib/sample/write-sample'
import { gatherFleet } from '@/lib/scan/gather'
import { assess } from '@/lib/upgrades/assess'
import type { StackAssessment } from '@/lib/upgrades/judge'
import { parseTarget } from '@/lib/upgrades/kinds'
import type { Assessment } from '@/lib/upgrades/target'
import { importReleases, makeRepo } from './git'
import { type Files, temporaryDirectory, writeFiles } from './temporary'

export const BUCKET = 'states'
/** Module repos are served from here, as in `git::${MODULES}/vpc.git?ref=v1.0.0`. */
export const MODULES = 'https://git.example.com/modules'

export interface FleetSpec {
  /** The live repo, which is called `live`. */
  files?: Files
  /** The objects of the bucket `states`, by key. */
  states?: Files
  /** By repo name without `.git`: its tags in order, each with the files that it adds or changes. */
  modules?: Record<string, Record<string, Record<string, string>>>
  /** More of tfleet.yaml. It may list `repos` itself, with `live` as the source. */
  config?: string
}

export interface Scanned {
  /** Holds `live`, `states`, `modules` and `tfleet.yaml`. */
  root: string
  config: Config
  fleet: Fleet
  assess(target: string, now?: Date): Assessment
}

/** Writes the fleet as real folders and git repos, and returns the path of its tfleet.yaml. */
export function writeFleet({ files, states, modules = {}, config = '' }: FleetSpec): string {
  const root = temporaryDirectory()
  if (files) writeFiles(join(root, 'live'), { '.keep': '', ...files })
  if (states) writeFiles(join(root, 'states'), { '.keep': 'not a state', ...states })
  for (const [name, tags] of Object.entries(modules)) {
    const releases = Object.entries(tags).map(([tag, changed]) => ({ tag, files: changed }))
    importReleases(makeRepo({}, join(root, 'modules', `${name}.git`)), releases)
  }
  const lines = [
    files && !/^repos:/m.test(config) && 'repos: [live]',
    states && `states: ["${BUCKET}=states"]`,
    !/^modules:/m.test(config) && `modules: { offline: true, mirrors: { "${MODULES}/": modules/ } }`,
    config,
  ]
  writeFiles(root, { 'tfleet.yaml': lines.filter(Boolean).join('\n') })
  return join(root, 'tfleet.yaml')
}

export function loadConfig(file: string): Config {
  return resolveConfig(parseConfigFile(file, readFileSync(file, 'utf8')), dirname(file), {}, dirname(file))
}

/** Scans with the real scanner, and no database. */
export async function scanConfig(file: string): Promise<Scanned> {
  const config = loadConfig(file)
  const fleet = await gatherFleet(config, temporaryDirectory())
  return {
    root: dirname(file),
    config,
    fleet,
    assess: (target, now = new Date()) => assess(fleet, parseTarget(target), config.policy, now),
  }
}

export function scanFleet(spec: FleetSpec): Promise<Scanned> {
  return scanConfig(writeFleet(spec))
}

let sample: Promise<Scanned> | undefined

/** Shared between tests, which must not change its files. */
export function scanSample(): Promise<Scanned> {
  return (sample ??= scanConfig(writeSample(temporaryDirectory())))
}

export function stackNamed({ stacks }: Assessment, name: string): StackAssessment {
  const found = stacks.find(({ facts }) => facts.name === name)
  if (!found)
    throw new Error(`No stack is called ${name}. There are: ${stacks.map(({ facts }) => facts.name).join(', ')}`)
  return found
}
