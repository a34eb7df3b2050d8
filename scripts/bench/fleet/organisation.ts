import { mkdirSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { required } from '@/lib/common/collections'
import type { Verdict } from '@/lib/upgrades/verdicts'
import type { Random } from './random'

// What both live repos share: who owns the accounts, where they run, and how large their states are.

const TEAMS = (
  'payments checkout catalogue search accounts logistics analytics messaging marketing support ' +
  'fraud pricing inventory media mobile partners billing loyalty reviews returns'
).split(' ')
const REGIONS = ['eu-west-1', 'us-east-1', 'ap-south-1']
const ENVIRONMENTS = ['dev', 'staging', 'prod']

export interface Account {
  name: string
  team: string
  /** Each is a folder `ACCOUNT/ENVIRONMENT/REGION`. */
  cells: { environment: string; folder: string }[]
}

/** Takes each file as it is made, so that a large fleet is never held in memory. */
export type Write = (path: string, text: string) => void

export function writerInto(directory: string): Write {
  return (path, text) => {
    mkdirSync(dirname(join(directory, path)), { recursive: true })
    writeFileSync(join(directory, path), text)
  }
}

export const TARGET = '1.9.8'

/** By stack name, the verdict for the target. The generator works it out without tfleet's rules, to check them. */
export type Planted = Map<string, Verdict>

export function accountAt(index: number, random: Random): Account {
  const team = required(TEAMS[index % TEAMS.length])
  const name = index < TEAMS.length ? team : `${team}-${Math.floor(index / TEAMS.length) + 1}`
  const regions = REGIONS.slice(0, random.between(1, REGIONS.length))
  const cells = ENVIRONMENTS.flatMap((environment) =>
    regions
      .slice(0, environment === 'prod' ? undefined : 1)
      .map((region) => ({ environment, folder: `${name}/${environment}/${region}` })),
  )
  return { name, team, cells }
}

export function codeOwners(accounts: readonly Account[]): string {
  return ['* @example/platform\n', ...accounts.map(({ name, team }) => `/${name}/ @example/${team}\n`)].join('')
}

/** Most states are small, and a few hold hundreds of instances. */
export function instanceCount(random: Random): number {
  if (random.chance(0.02)) return random.between(200, 800)
  return random.chance(0.2) ? random.between(10, 60) : random.between(1, 6)
}

export function instancesOf(resource: string, count: number): string[] {
  return Array.from({ length: count }, (_, index) => `${resource}[${index}]`)
}

export function countedResource(resource: string, count: number | string): string {
  return `resource "${resource.replace('.', '" "')}" {\n  count = ${count}\n}\n`
}
