import { dirname, join } from 'node:path'
import { FleetView } from '@/lib/analysis'
import { openBase } from '@/lib/cli/base'
import { Acceptances, type Condition, type GateResult, HAZARDS, judgeGate, outcomeOf } from '@/lib/gate'
import { describeGate } from '@/lib/reports/gate/text'
import { gatherChange } from '@/lib/scan/gather'
import { assessView, parseTarget } from '@/lib/upgrades'
import { type FleetSpec, loadConfig, writeFleet } from '../support/fleet'
import { makeRepo, type TestRepo } from '../support/git'
import { type Files, temporaryDirectory, writeFiles } from '../support/temporary'

export interface PullRequest {
  /** Holds `live`, `states` and `tfleet.yaml`. */
  root: string
  configFile: string
  repo: TestRepo
}

/** Commits the fleet's live repo, and then changes its working tree. */
export function pullRequest(fleet: FleetSpec, change: Files = {}): PullRequest {
  const configFile = writeFleet(fleet)
  const root = dirname(configFile)
  const repo = makeRepo({}, join(root, 'live'))
  writeFiles(repo.directory, change)
  return { root, configFile, repo }
}

export interface Asked {
  conditions?: readonly Condition[]
  /** Null judges the whole fleet. */
  base?: string | null
  accept?: string[]
  target?: string
}

export async function judge({ configFile }: Pick<PullRequest, 'configFile'>, asked: Asked = {}) {
  const { base: ref = 'HEAD', accept, target } = asked
  const { conditions = HAZARDS.filter((condition) => ref || condition !== 'orphan') } = asked
  const config = loadConfig(configFile)
  const base = ref ? await openBase(ref, config, { config: configFile }) : null
  const { fleet, change } = await gatherChange(config, temporaryDirectory(), undefined, { base })
  const view = new FleetView(fleet, config.policy, new Date())
  const assessment = target ? assessView(view, parseTarget(target)) : null
  const result = judgeGate(conditions, view, assessment, { change, acceptances: new Acceptances(accept) })
  return { result, view, change, summary: summaryOf(result), text: describeGate(result), reach: reachOf(result) }
}

export function gate(fleet: FleetSpec, change: Files, asked?: Asked): ReturnType<typeof judge> {
  return judge(pullRequest(fleet, change), asked)
}

/** The outcome, then each occurrence as `condition stack`, each gap as `? stack rule` and each warning as `! stack`. */
export function summaryOf(result: GateResult): string[] {
  const lines = [
    ...[...result.occurrences].flatMap(([condition, found]) => found.map(({ stack }) => `${condition} ${stack}`)),
    ...[...result.gaps.values()].flat().map(({ stack, rule }) => `? ${stack} ${rule}`),
    ...result.warnings.map(({ stack }) => `! ${stack}`),
  ]
  return [outcomeOf(result), ...new Set(lines)]
}

function reachOf({ reach }: GateResult): string[] {
  return reach?.stacks.map(({ name, how }) => `${how} ${name}`) ?? []
}

/** Each occurrence's place, as `file:line`. */
export function placesOf({ occurrences }: GateResult): string[] {
  return [...occurrences.values()].flat().map(({ place }) => `${place?.file}:${place?.line}`)
}

export function withOutputs(state: string, ...names: string[]): string {
  const outputs = Object.fromEntries(names.map((name) => [name, { value: 'hunter2', type: 'string' }]))
  return JSON.stringify({ ...JSON.parse(state), outputs })
}
