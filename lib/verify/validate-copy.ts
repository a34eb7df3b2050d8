import { mkdtempSync, rmSync } from 'node:fs'
import { join } from 'node:path'
import pLimit from 'p-limit'
import type { InconclusiveReason } from '@/lib/fleet/validation'
import { formatRelease } from '@/lib/terraform/version'
import { UNKNOWN_PIECE } from '@/lib/terragrunt/generate'
import { type Binary, type CommandOptions, type CommandResult, releaseOf, runCommand } from './binary'
import {
  type BinaryError,
  excuseFor,
  mayComeFromEnvironment,
  parseInitErrors,
  parseValidateOutput,
} from './diagnostics'
import type { BinaryEnvironment } from './environment'
import { blockAt, indexOfFile, type WorkingCopy, writeCopy } from './working-copy'

export interface Answer {
  result: 'passed' | 'refused' | 'inconclusive'
  reason: InconclusiveReason | null
  /** `index` is that of the error's file in the copy, or -1. */
  errors: (BinaryError & { index: number })[]
}

export interface RunSettings extends Pick<CommandOptions, 'timeoutMs' | 'signal'> {
  scratch: string
  environment: BinaryEnvironment
}

const KEPT_OUTPUT_CHARACTERS = 2000

export function noAnswer(reason: InconclusiveReason, summary: string, detail = ''): Answer {
  return { result: 'inconclusive', reason, errors: [{ summary, detail, file: null, line: 0, index: -1 }] }
}

/** Runs `init` and `validate` in copies. */
export class Validator {
  /** Terraform's plugin cache is not safe for two `init`s at once. */
  private readonly oneAtATime = pLimit(1)

  constructor(private readonly settings: RunSettings) {}

  async validate(copy: WorkingCopy, binary: Binary): Promise<Answer> {
    const directory = mkdtempSync(join(this.settings.scratch, 'stack-'))
    try {
      return await this.run(copy, binary, writeCopy(copy, directory))
    } finally {
      rmSync(directory, { recursive: true, force: true })
    }
  }

  private async run(copy: WorkingCopy, { program, release }: Binary, cwd: string): Promise<Answer> {
    const { environment, timeoutMs, signal } = this.settings
    const options = { cwd, env: environment.plain, timeoutMs, signal }
    // A version manager chooses the release by what is in the folder.
    if ((await releaseOf(program, options)) !== release)
      return noAnswer('binary', `In this stack's folder, ${program} is not ${formatRelease(release)}.`)

    const { env, args } = environment.forInit(release.tool)
    const initArguments = ['init', '-backend=false', '-input=false', '-no-color', ...args]
    const runInit = (): Promise<CommandResult> => runCommand(program, initArguments, { ...options, env })
    const init = await (env.TF_PLUGIN_CACHE_DIR ? this.oneAtATime(runInit) : runInit())
    if (init.isTimedOut) return noAnswer('timeout', `\`init\` did not end within ${timeoutMs / 1000} s.`)
    if (init.status !== 0) return judge(copy, 'init', parseInitErrors(init.stderr), init)

    const validate = await runCommand(program, ['validate', '-json', '-no-color'], options)
    if (validate.isTimedOut) return noAnswer('timeout', `\`validate\` did not end within ${timeoutMs / 1000} s.`)
    const output = parseValidateOutput(validate.stdout)
    if (validate.status === 0 && output?.isValid) return { result: 'passed', reason: null, errors: [] }
    return judge(copy, 'validate', output?.errors ?? [], validate)
  }
}

/** A refusal needs an error that is about the code. */
function judge(copy: WorkingCopy, command: 'init' | 'validate', found: BinaryError[], ran: CommandResult): Answer {
  if (found.length === 0) {
    const printed = (ran.stderr || ran.stdout).trim().slice(0, KEPT_OUTPUT_CHARACTERS)
    return noAnswer(command === 'init' ? 'download' : 'binary', `\`${command}\` failed.`, printed)
  }
  const errors = found.map((error) => ({ ...error, index: error.file === null ? -1 : indexOfFile(copy, error.file) }))
  const excuses = errors.map((error) => excuseFor(command, error) ?? excuseInCopy(copy, error))
  const refusals = errors.filter((_, index) => excuses[index] === null)
  if (refusals.length > 0) return { result: 'refused', reason: null, errors: refusals }
  return { result: 'inconclusive', reason: excuses[0] ?? 'binary', errors }
}

/** For errors that come from the way in which the copy is made and run. */
function excuseInCopy({ files }: WorkingCopy, error: Answer['errors'][number]): InconclusiveReason | null {
  const file = files[error.index]
  if (!file) return null
  if (!file.origin) return 'environment'
  if (file.text.split('\n')[error.line - 1]?.includes(UNKNOWN_PIECE)) return 'unread'
  return blockAt(file, error.line)?.type === 'provider' && mayComeFromEnvironment(error) ? 'environment' : null
}
