import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { packageRoot } from '@/lib/common/package-root'
import { type Running, type RunOptions, startCli } from './cli'
import { temporaryDirectory } from './temporary'
import { until } from './until'

export interface Server extends Running {
  url: string
}

export function builtCli(): string {
  const entry = join(packageRoot(), 'dist', 'tfleet.js')
  if (!existsSync(entry)) throw new Error('This test needs the dashboard. Run `npm run build` first.')
  return entry
}

/** `tfleet serve` on a free port and an empty data folder, unless the arguments name others. */
export async function startServer(args: string[] = [], options: RunOptions = {}): Promise<Server> {
  const running = await startCli(['serve', '--port', '0', '--data-dir', join(temporaryDirectory(), 'data'), ...args], {
    ...options,
    entry: options.entry ?? builtCli(),
  })
  const url = await until('the URL of the server', () => {
    if (running.process.exitCode !== null) throw new Error(`The server did not start: ${running.output.stderr}`)
    return /tfleet is at (\S+)\n/.exec(running.output.stdout)?.[1]
  })
  return { ...running, url }
}
