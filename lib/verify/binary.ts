import { spawn } from 'node:child_process'
import { resolve } from 'node:path'
import { codeOf, UserError } from '@/lib/common/errors'
import { causeOf } from '@/lib/sources/system-errors'
import { isAtLeast, type Release, release } from '@/lib/terraform/version'

export interface Binary {
  /** A path, or a name on the PATH. */
  program: string
  release: Release
}

export interface CommandOptions {
  cwd: string
  env: Record<string, string>
  timeoutMs: number
  signal: AbortSignal
}

export interface CommandResult {
  /** Null if it was ended by a signal. */
  status: number | null
  isTimedOut: boolean
  stdout: string
  stderr: string
}

const MAX_OUTPUT_CHARACTERS = 32 * 1024 * 1024

/** Rejects if the program cannot be started, or the signal aborts. */
export function runCommand(program: string, args: string[], options: CommandOptions): Promise<CommandResult> {
  const { cwd, env, timeoutMs, signal } = options
  signal.throwIfAborted()
  return new Promise((done, fail) => {
    // In a process group of its own, so that one signal also ends its providers.
    const child = spawn(program, args, {
      cwd,
      env: env as NodeJS.ProcessEnv,
      stdio: ['ignore', 'pipe', 'pipe'],
      detached: process.platform !== 'win32',
    })
    const result: CommandResult = { status: null, isTimedOut: false, stdout: '', stderr: '' }
    const stop = (): void => {
      try {
        if (child.pid) process.kill(-child.pid, 'SIGKILL')
      } catch {
        child.kill('SIGKILL')
      }
    }
    const timer = setTimeout(() => {
      result.isTimedOut = true
      stop()
    }, timeoutMs)
    signal.addEventListener('abort', stop)
    for (const stream of ['stdout', 'stderr'] as const)
      child[stream].setEncoding('utf8').on('data', (text: string) => {
        if (result[stream].length < MAX_OUTPUT_CHARACTERS) result[stream] += text
      })
    child.on('error', (error) => {
      const cause = codeOf(error) === 'ENOENT' ? 'there is no such program' : causeOf(error)
      fail(new UserError(`Cannot run ${program}: ${cause}.`))
    })
    child.on('exit', stop)
    child.on('close', (status) => {
      clearTimeout(timer)
      signal.removeEventListener('abort', stop)
      if (signal.aborted) fail(signal.reason as Error)
      else done({ ...result, status })
    })
  })
}

/** Null if the program does not answer as Terraform and OpenTofu do. */
export async function releaseOf(program: string, options: CommandOptions): Promise<Release | null> {
  const { stdout } = await runCommand(program, ['version'], options)
  const [, name, version] = /^(Terraform|OpenTofu) v(\d+\.\d+\.\d+\S*)/m.exec(stdout) ?? []
  return version ? release(name === 'OpenTofu' ? 'opentofu' : 'terraform', version) : null
}

export async function identifyBinary(written: string, options: CommandOptions): Promise<Binary> {
  const program = /[\\/]/.test(written) ? resolve(written) : written
  const found = await releaseOf(program, options)
  if (!found)
    throw new UserError(
      `${written} does not say that it is Terraform or OpenTofu. Name the binary itself, not Terragrunt or a version manager.`,
    )
  if (!isAtLeast(found.version, '0.12.0'))
    throw new UserError(`${written} is Terraform ${found.version}. \`tfleet verify\` needs 0.12 or later.`)
  return { program, release: found }
}
