import { type Logger, pino } from 'pino'
import { UserError } from './errors'
import { listOf } from './text'

export type { Logger }

const LEVELS = ['debug', 'info', 'warn', 'error', 'silent']

/** JSON lines on standard error. A terminal gets plain lines, and only those that need attention. */
export function createLogger(role: string): Logger {
  const { isTTY } = process.stderr
  const level = process.env.TFLEET_LOG_LEVEL || (isTTY ? 'warn' : 'info')
  if (!LEVELS.includes(level)) throw new UserError(`TFLEET_LOG_LEVEL is "${level}". The levels are ${listOf(LEVELS)}.`)
  return pino(
    {
      level,
      base: isTTY ? null : { role, pid: process.pid },
      timestamp: isTTY ? false : pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    { write: (line) => process.stderr.write(isTTY ? plainLine(line) : line) },
  )
}

function plainLine(json: string): string {
  const { level, msg, ...fields } = JSON.parse(json) as Record<string, unknown>
  const details = Object.entries(fields).map(([name, value]) => ` ${name}=${JSON.stringify(value)}`)
  return `${String(level)}: ${String(msg)}${details.join('')}\n`
}
