import { join } from 'node:path'
import { MODULE_HOST } from '@/lib/sample/files'
import { writeModuleRepo } from './fleet/module-repo'
import { type Planted, TARGET, writerInto } from './fleet/organisation'
import { PLAIN_BUCKET, PLAIN_REPO, writePlainStacks } from './fleet/plain-stacks'
import { Random } from './fleet/random'
import { UNIT_BUCKET, UNIT_REPO, writeUnits } from './fleet/units'

export interface LargeFleetOptions {
  stacks: number
  seed: number
  /** The part of the stacks that are Terragrunt units, from 0 to 1. The rest are plain stacks. */
  unitShare?: number
}

/** What was written, and what a right scan of it finds. */
export interface WrittenFleet {
  /** The path of its tfleet.yaml. */
  config: string
  edges: { dependency: number; 'remote-state': number }
  verdicts: Planted
  /** What the findings of one stack must name. */
  mentions?: { stack: string; text: string }
}

export interface LargeFleet extends WrittenFleet {
  directory: string
  /** The folder of the Terragrunt repo. */
  unitRepo: string
  stacks: number
  units: number
  /** The names of the stacks that are blocked for 1.9.8, sorted. */
  blocked: string[]
}

export const MODULE_REPO = join('modules', 'modules.git')

/** Writes two live repos as folders, their states under `buckets/`, and a module repo, into an empty directory. */
export function writeLargeFleet(directory: string, { stacks, seed, unitShare = 0.7 }: LargeFleetOptions): LargeFleet {
  const write = writerInto(directory)
  const random = new Random(seed)
  const units = Math.round(stacks * unitShare)
  const verdicts: Planted = new Map()
  const dependency = writeUnits(units, random, write, verdicts)
  const reads = writePlainStacks(stacks - units, random, write, verdicts)
  writeModuleRepo(join(directory, MODULE_REPO))

  const halves = [
    { repo: UNIT_REPO, bucket: UNIT_BUCKET, count: units },
    { repo: PLAIN_REPO, bucket: PLAIN_BUCKET, count: stacks - units },
  ].filter(({ count }) => count > 0)
  return {
    config: writeConfig(directory, halves),
    directory,
    unitRepo: join(directory, UNIT_REPO),
    stacks,
    units,
    edges: { dependency, 'remote-state': reads },
    verdicts,
    blocked: [...verdicts.keys()].filter((name) => verdicts.get(name) === 'blocked').sort(),
  }
}

/** Returns the path of the file. */
export function writeConfig(directory: string, halves: { repo: string; bucket: string }[]): string {
  writerInto(directory)(
    'tfleet.yaml',
    `target: ${TARGET}
repos: [${halves.map(({ repo }) => repo).join(', ')}]
states: [${halves.map(({ bucket }) => `${bucket}=buckets/${bucket}`).join(', ')}]
modules:
  offline: true
  mirrors:
    ${MODULE_HOST}: modules/
`,
  )
  return join(directory, 'tfleet.yaml')
}
