import { accessSync, constants, existsSync, writeFileSync } from 'node:fs'
import { dirname } from 'node:path'
import yoctoSpinner from 'yocto-spinner'
import { codeOf, UserError } from '@/lib/common/errors'
import type { GateOutcome } from '@/lib/gate'
import { causeOf } from '@/lib/sources/system-errors'

export const EXIT = { answered: 0, conditionMet: 1, failed: 2 } as const

export function exitCodeOfGate(outcome: GateOutcome, allowIncomplete = false): number {
  if (outcome === 'failed') return EXIT.conditionMet
  return outcome === 'not-judged' && !allowIncomplete ? EXIT.failed : EXIT.answered
}

/** Shorter work stays silent. */
const QUIET_MS = 400
const LOG_EVERY_MS = 5000

export function hasColour(stream: NodeJS.WriteStream): boolean {
  return stream.isTTY === true && stream.hasColors()
}

/** Names from repos and buckets must not steer the terminal. */
function printable(text: string): string {
  return text.replace(/[^\P{Cc}\n]/gu, '\ufffd')
}

export function printNote(text: string): void {
  process.stderr.write(`${printable(text)}\n`)
}

export function printError(message: string): void {
  printNote(`tfleet: ${message}`)
}

/** To the file if one is named, else to standard output. */
export function printResult(text: string, file?: string): void {
  if (file === undefined) return void process.stdout.write(text)
  writing(file, () => writeFileSync(file, text))
}

/** For a command that must not find out only after long work. */
export function requireWritable(file: string): void {
  writing(file, () => accessSync(existsSync(file) ? file : dirname(file), constants.W_OK))
}

function writing(file: string, work: () => void): void {
  try {
    work()
  } catch (error) {
    const cause = codeOf(error) === 'ENOENT' ? 'its folder does not exist' : causeOf(error)
    throw new UserError(`Cannot write ${file}: ${cause}.`)
  }
}

/** Shows what the work last said: as a spinner in a terminal, and as a line every few seconds in a log. */
export async function withProgress<Result>(
  work: (say: (activity: string) => void) => Promise<Result>,
): Promise<Result> {
  const spinner = process.stderr.isTTY ? yoctoSpinner({ stream: process.stderr, handleSignals: false }) : null
  let latest = 'starting'
  const show = (): void => {
    if (spinner) spinner.start().text = printable(latest)
    else printNote(latest)
  }
  const timer = setInterval(show, spinner ? QUIET_MS : LOG_EVERY_MS)
  try {
    return await work((activity) => (latest = activity))
  } finally {
    clearInterval(timer)
    spinner?.stop()
  }
}

/** Next and unfinished downloads would keep the process alive. Output to a pipe is lost unless it drains first. */
export async function exitWith(code: typeof process.exitCode): Promise<never> {
  for (const stream of [process.stdout, process.stderr]) await new Promise((drained) => stream.write('', drained))
  process.exit(code)
}
