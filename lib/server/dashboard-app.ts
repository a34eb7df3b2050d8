import { existsSync, readFileSync } from 'node:fs'
import { type IncomingMessage, Server, type ServerResponse } from 'node:http'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { format } from 'node:util'
import type next from 'next'
import { UserError } from '@/lib/common/errors'
import type { Logger } from '@/lib/common/log'
import { docsDirectory, packageRoot } from '@/lib/common/package-root'

export interface DashboardApp {
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>
  isDevelopment: boolean
}

export interface DashboardSettings {
  /** Next's standalone output. */
  directory: string
  databaseUrl: string
  isSample: boolean
  /** For the commands that pages offer. They hold no credentials. */
  sourceArguments: string[]
  port: number
}

/** Runs Next inside this process, with no port of its own, so that nothing reaches it past the guard. */
export async function loadDashboard(settings: DashboardSettings, log: Logger): Promise<DashboardApp> {
  const { directory, databaseUrl, isSample, sourceArguments, port } = settings
  const isDevelopment = process.env.TFLEET_DEV === '1'
  Object.assign(process.env, {
    TFLEET_SERVED_DATABASE: databaseUrl,
    TFLEET_SERVED_SAMPLE: String(isSample),
    TFLEET_SERVED_SOURCES: JSON.stringify(sourceArguments),
    TFLEET_SERVED_DOCS: docsDirectory(),
    NEXT_TELEMETRY_DISABLED: '1',
  })
  if (!isDevelopment) {
    Object.assign(process.env, { NODE_ENV: 'production', __NEXT_PRIVATE_STANDALONE_CONFIG: builtConfig(directory) })
    sendConsoleTo(log)
  }
  const dir = isDevelopment ? packageRoot() : directory
  const createApp = createRequire(join(dir, 'package.json'))('next') as typeof next
  // Next takes WebSocket upgrades straight from the server that it is given, or else from the real one.
  const httpServer = isDevelopment ? undefined : new Server()
  const app = createApp({ dev: isDevelopment, dir, hostname: 'localhost', port, httpServer })
  await app.prepare()
  return { handle: app.getRequestHandler(), isDevelopment }
}

/** Next writes to the console, and standard output is for the answer alone. */
function sendConsoleTo(log: Logger): void {
  const levels = { log: 'debug', warn: 'warn', error: 'error' } as const
  for (const method of ['log', 'warn', 'error'] as const) {
    console[method] = (...parts: unknown[]) => log[levels[method]]({ text: format(...parts) }, 'dashboard')
  }
}

/** Standalone output has no next.config.js. Its own server hands the configuration over in the same way. */
function builtConfig(directory: string): string {
  const file = join(directory, 'next-config.json')
  if (!existsSync(file)) throw new UserError('The dashboard has not been built. Run `npm run build`.')
  return readFileSync(file, 'utf8')
}
