import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { type FleetView, mistypedSafeguards } from '@/lib/analysis'
import { UserError } from '@/lib/common/errors'
import type { Config } from '@/lib/config/config'
import { withJoinedStacks } from '@/lib/planner'
import { describePatch } from '@/lib/reports/patch/describe-patch'
import { type PatchRequest, patchWave, type RepoFiles, type WavePatch } from '@/lib/reports/patch/patch-wave'
import { describeUnplanned } from '@/lib/reports/scope'
import { Workbench } from '@/lib/scan/workbench'
import { causeOf } from '@/lib/sources/system-errors'
import { assessView, planFor } from '@/lib/upgrades'
import { configToScan, userCacheDirectory } from '../inputs'
import type { SourceOptions } from '../options'
import { hasColour, printNote, printResult } from '../output'
import { questionOf, targetOf } from '../question'
import { viewFleet } from '../view-fleet'

export interface PatchOptions extends SourceOptions {
  target?: string
  plan?: string
  wave?: number
  outDir?: string
  backport?: string
  at?: string[]
}

export async function patch(options: PatchOptions): Promise<void> {
  const { wave } = options
  if (wave === undefined) throw new UserError('Say which wave to write, as in --wave 1.')
  const question = questionOf(options)
  const config = await configToScan(options, join(userCacheDirectory(), 'sample'))
  const target = targetOf(question, config.policy)
  const view = await viewFleet(config, target)
  refuseUnsafeFleet(view)
  const plan = question.migration ? withJoinedStacks(question.migration, view).plan : planFor(assessView(view, target))
  const result = await patchRepos(config, { view, plan, wave })
  if (options.outDir) writePatches(result, options.outDir, wave)
  else printPatches(result)
  process.stderr.write(describePatch(result, hasColour(process.stderr)))
  if (plan.unplanned.length > 0) printNote(describeUnplanned(plan.unplanned))
}

/** An empty source, or a mistyped hold or partner, could hide a reason not to upgrade a stack yet. */
function refuseUnsafeFleet(view: FleetView): void {
  const causes = [...view.fleet.sources.flatMap(({ error }) => error ?? []), ...mistypedSafeguards(view)]
  if (causes.length > 0) throw new UserError(`No patch was written. ${causes.join(' ')}`)
}

async function patchRepos(config: Config, request: Omit<PatchRequest, 'trees'>): Promise<WavePatch> {
  const bench = await Workbench.open(config, userCacheDirectory())
  try {
    const trees = new Map<string, RepoFiles>()
    for (const source of config.repos)
      trees.set(source.name, { ...(await bench.openRepo(source)), exclude: source.exclude })
    return patchWave({ ...request, trees })
  } finally {
    await bench.close()
  }
}

function printPatches({ patches }: WavePatch): void {
  if (patches.length <= 1) return printResult(patches[0]?.diff ?? '')
  for (const { repo, diff } of patches) printResult(`# For the repo ${JSON.stringify(repo)}\n${diff}`)
  printNote('These patches are for several repos. --out-dir writes each to a file of its own.')
}

function writePatches({ patches }: WavePatch, directory: string, wave: number): void {
  try {
    mkdirSync(directory, { recursive: true })
  } catch (error) {
    throw new UserError(`Cannot make the folder ${directory}: ${causeOf(error)}.`)
  }
  for (const { repo, diff } of patches) {
    const file = join(directory, `wave-${wave}-${encodeURIComponent(repo)}.patch`)
    printResult(diff, file)
    printResult(`${file}\n`)
  }
}
