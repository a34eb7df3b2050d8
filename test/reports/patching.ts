import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import type { Plan } from '@/lib/planner/plan'
import { patchWave, type WavePatch } from '@/lib/reports/patch/patch-wave'
import { folderTree } from '@/lib/sources/folder-tree'
import { formatRelease } from '@/lib/terraform/version'
import { planFor } from '@/lib/upgrades/assess'
import { type FleetSpec, scanConfig, scanFleet, type Scanned } from '../support/fleet'
import { git, makeRepo } from '../support/git'

export interface Patched extends WavePatch {
  plan: Plan
  after: Scanned
  /** A file of the repo `live` once the patch is applied. */
  read(path: string): string
  /** What `git status` shows in `live`, as `M app/main.tf`. */
  touched: string[]
  /** Each stack's pinned version after the patch, by name. */
  pins: Record<string, string | null>
}

interface Options {
  target?: string
  wave?: number
  plan?: Plan
}

export function pinsOf(scanned: Scanned): Record<string, string | null> {
  const { stackFacts } = scanned.assess('1.9.8').view
  return Object.fromEntries(stackFacts.map(({ name, versions: { pinned } }) => [name, pinned && formatRelease(pinned)]))
}

/** Writes a wave's patches, applies them with git, and scans again. */
export async function patchScanned(
  before: Scanned,
  { target = '1.9.8', wave = 1, plan }: Options = {},
): Promise<Patched> {
  const assessment = before.assess(target)
  const folders = new Map(before.config.repos.map(({ name, source }) => [name, source]))
  for (const folder of folders.values()) if (!existsSync(join(folder, '.git'))) makeRepo({}, folder)
  const trees = new Map([...folders].map(([name, folder]) => [name, { tree: folderTree(folder), prefix: '' }]))
  const followed = plan ?? planFor(assessment)
  const result = patchWave({ view: assessment.view, plan: followed, wave, trees })
  for (const { repo, diff } of result.patches) git(folders.get(repo)!, ['apply'], diff)

  const after = await scanConfig(join(before.root, 'tfleet.yaml'))
  const live = folders.get('live')
  const status = live ? git(live, ['status', '--short', '--untracked-files=all']) : ''
  return {
    ...result,
    plan: followed,
    after,
    read: (path) => readFileSync(join(before.root, 'live', path), 'utf8'),
    touched: status.split('\n').flatMap((line) => line.trim() || []),
    pins: pinsOf(after),
  }
}

export async function patchFleet(spec: FleetSpec, options?: Options): Promise<Patched> {
  return patchScanned(await scanFleet(spec), options)
}

/** The lines of tfleet.yaml that keep these stacks where they are. */
export function hold(...stacks: string[]): string {
  return `plan:\n  holds:\n    - { stacks: ${JSON.stringify(stacks)}, reason: Frozen }`
}
