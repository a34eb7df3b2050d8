import { setMaxListeners } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { UserError } from '@/lib/common/errors'
import { listOf } from '@/lib/common/text'
import type { EvidenceFile } from '@/lib/fleet/validation'
import { Scope } from '@/lib/reports/scope'
import { formatRelease, releaseFrom } from '@/lib/terraform/version'
import { type Assessment, assessView, type StackAssessment, type Target } from '@/lib/upgrades'
import { type Binary, identifyBinary } from '@/lib/verify/binary'
import { describeVerification, progressBar, type SkippedStack } from '@/lib/verify/describe'
import { BinaryEnvironment } from '@/lib/verify/environment'
import { type StackToVerify, verifyStacks } from '@/lib/verify/verify-stacks'
import { configToScan, userCacheDirectory } from '../inputs'
import type { ReportOptions, SourceOptions } from '../options'
import { exitCodeOfGate, printNote, printResult, requireWritable, withProgress } from '../output'
import { questionOf, targetOf } from '../question'
import { viewFleet } from '../view-fleet'

export interface VerifyOptions extends SourceOptions, Omit<ReportOptions, 'format'> {
  binary: string[]
  pluginDir?: string[]
  concurrency: number
  timeout: number
  allowIncomplete?: boolean
}

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP']

export async function verify(options: VerifyOptions): Promise<void> {
  const question = questionOf(options)
  const cacheDirectory = userCacheDirectory()
  // The evidence that tfleet.yaml names may be what this run is about to write.
  const config = { ...(await configToScan(options, join(cacheDirectory, 'sample'))), evidence: [] }
  const target = targetOf(question, config.policy)
  if (options.output) requireWritable(options.output)
  const timeoutMs = options.timeout * 1000
  const inScratch = <Result>(work: (run: Run) => Promise<Result>): Promise<Result> =>
    withScratchFolder((scratch, signal) => {
      const { offline } = config.modules
      const pluginDirectories = options.pluginDir ?? []
      const environment = new BinaryEnvironment({ scratch, cacheDirectory, pluginDirectories, offline })
      return work({ scratch, signal, environment, timeoutMs })
    })

  const binaries = await inScratch(({ scratch, environment, signal }) =>
    Promise.all(
      options.binary.map((path) => identifyBinary(path, { cwd: scratch, env: environment.plain, timeoutMs, signal })),
    ),
  )
  refuseOtherReleases(target, binaries)
  const view = await viewFleet(config, target)
  const assessment = assessView(view, target)
  const { stacks, skipped } = chooseStacks(assessment, new Scope({ ...question, assessment }).stacks, binaries)

  const { verified, runs } = await inScratch((run) =>
    withProgress((say) => {
      const onProgress = (done: number, total: number): void => say(progressBar(done, total))
      say('copying the code')
      return verifyStacks(stacks, { ...run, config, cacheDirectory, concurrency: options.concurrency, onProgress })
    }),
  )
  const results = verified.map(({ validation }) => validation)
  const evidence: EvidenceFile = { schemaVersion: 1, kind: 'tfleet-evidence', results }
  const failedRepos = view.fleet.sources.flatMap(({ kind, error }) => (kind === 'repo' && error) || [])
  printResult(`${JSON.stringify(evidence, null, 2)}\n`, options.output)
  printNote([...failedRepos, describeVerification(verified, skipped, runs)].join('\n\n'))

  const has = (wanted: string): boolean => results.some(({ result }) => result === wanted)
  const isIncomplete = has('inconclusive') || skipped.length + failedRepos.length > 0
  const outcome = has('refused') ? 'failed' : isIncomplete ? 'not-judged' : 'passed'
  process.exitCode = exitCodeOfGate(outcome, options.allowIncomplete)
}

type Run = { scratch: string; signal: AbortSignal; environment: BinaryEnvironment; timeoutMs: number }

/** The folder holds source code and inputs, so it is deleted after Ctrl-C too. */
async function withScratchFolder<Result>(
  work: (folder: string, signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const folder = mkdtempSync(join(tmpdir(), 'tfleet-verify-'))
  const controller = new AbortController()
  const stop = (): void => controller.abort(new UserError('Stopped. No evidence was written.'))
  setMaxListeners(Infinity, controller.signal)
  for (const name of STOP_SIGNALS) process.on(name, stop)
  try {
    return await work(folder, controller.signal)
  } finally {
    for (const name of STOP_SIGNALS) process.off(name, stop)
    rmSync(folder, { recursive: true, force: true })
  }
}

function refuseOtherReleases(target: Target, binaries: Binary[]): void {
  const wanted = target.binary && target.text.split(',').map(releaseFrom)
  const other = wanted && binaries.find(({ release }) => !wanted.includes(release))
  if (other)
    throw new UserError(
      `${other.program} is ${formatRelease(other.release)}, but the target is ${target.text}. Give the target's own binary.`,
    )
}

/** A stack that has no code, or has gone past the target, has nothing to verify. */
function chooseStacks(
  { view, target }: Assessment,
  assessed: StackAssessment[],
  binaries: Binary[],
): { stacks: StackToVerify[]; skipped: SkippedStack[] } {
  const stacks: StackToVerify[] = []
  const skipped: SkippedStack[] = []
  const versions = target.binary ? target.text.split(',') : [target.version]
  for (const { facts, version, verification: verificationOf } of assessed) {
    const { code } = facts.stack
    if (!code || !versions.includes(version)) continue
    const verification = verificationOf()
    const binary = binaries.find(({ release }) => verification.binaries.includes(release))
    const needed = listOf(verification.binaries.slice(-1).map(formatRelease))
    if (binary) stacks.push({ facts, code, verification, binary })
    else skipped.push({ name: facts.name, reason: `no --binary is ${needed}` })
  }
  if (stacks.length === 0 && skipped.length > 0) {
    const given = listOf(binaries.map(({ release }) => formatRelease(release)))
    throw new UserError(
      `No stack runs ${given}. Give each stack's own binary: \`${skipped[0]?.name}\` was not run, as ${skipped[0]?.reason}.`,
    )
  }
  if (assessed.length === 0 && view.stackFacts.length > 0)
    throw new UserError('No stack matches, so none was verified.')
  return { stacks, skipped }
}
