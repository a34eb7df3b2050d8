import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { MODULE_HOST } from '@/lib/sample/files'
import { writeModuleRepo } from './fleet/module-repo'
import type { Write } from './fleet/organisation'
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
export interface LargeFleet {
  /** The path of its tfleet.yaml. */
  config: string
  /** The folder of the Terragrunt repo. */
  unitRepo: string
  stacks: number
  units: number
  edges: { dependency: number; 'remote-state': number }
  /** The names of the stacks that are blocked for 1.9.8, sorted. */
  blocked: string[]
}

/** Writes two live repos as folders, their states under `buckets/`, and a module repo, into an empty directory. */
export function writeLargeFleet(directory: string, { stacks, seed, unitShare = 0.7 }: LargeFleetOptions): LargeFleet {
  const write: Write = (path, text) => {
    mkdirSync(dirname(join(directory, path)), { recursive: true })
    writeFileSync(join(directory, path), text)
  }
  const random = new Random(seed)
  const units = Math.round(stacks * unitShare)
  const dependency = writeUnits(units, random, write)
  const { reads, blocked } = writePlainStacks(stacks - units, random, write)
  writeModuleRepo(join(directory, 'modules', 'modules.git'))

  const halves = [
    { repo: UNIT_REPO, bucket: UNIT_BUCKET, count: units },
    { repo: PLAIN_REPO, bucket: PLAIN_BUCKET, count: stacks - units },
  ].filter(({ count }) => count > 0)
  write(
    'tfleet.yaml',
    `target: 1.9.8
repos: [${halves.map(({ repo }) => repo).join(', ')}]
states: [${halves.map(({ bucket }) => `${bucket}=buckets/${bucket}`).join(', ')}]
modules:
  offline: true
  mirrors:
    ${MODULE_HOST}: modules/
`,
  )
  return {
    config: join(directory, 'tfleet.yaml'),
    unitRepo: join(directory, UNIT_REPO),
    stacks,
    units,
    edges: { dependency, 'remote-state': reads },
    blocked: blocked.sort(),
  }
}
