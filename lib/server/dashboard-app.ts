import { existsSync, readFileSync } from 'node:fs'
import type { IncomingMessage, ServerResponse } from 'node:http'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import type next from 'next'
import { UserError } from '@/lib/common/errors'
import { packageRoot } from '@/lib/common/package-root'

export interface DashboardApp {
  handle(request: IncomingMessage, response: ServerResponse): Promise<void>
  isDevelopment: boolean
}

export interface DashboardSettings {
  /** Next's standalone output. */
  directory: string
  databaseUrl: string
  isSample: boolean
  port: number
}

/** Runs Next inside this process, with no port of its own, so that nothing reaches it past the guard. */
export async function loadDashboard({
  directory,
  databaseUrl,
  isSample,
  port,
}: DashboardSettings): Promise<DashboardApp> {
  const isDevelopment = process.env.TFLEET_DEV === '1'
  const dir = isDevelopment ? packageRoot() : directory
  Object.assign(process.env, {
    TFLEET_SERVED_DATABASE: databaseUrl,
    TFLEET_SERVED_SAMPLE: String(isSample),
    NEXT_TELEMETRY_DISABLED: '1',
    ...(!isDevelopment && { NODE_ENV: 'production', __NEXT_PRIVATE_STANDALONE_CONFIG: builtConfig(directory) }),
  })
  const createApp = createRequire(join(dir, 'package.json'))('next') as typeof next
  const app = createApp({ dev: isDevelopment, dir, hostname: 'localhost', port, quiet: !isDevelopment })
  await app.prepare()
  return { handle: app.getRequestHandler(), isDevelopment }
}

/** Standalone output has no next.config.js. Its own server hands the configuration over in the same way. */
function builtConfig(directory: string): string {
  const file = join(directory, 'next-config.json')
  if (!existsSync(file)) throw new UserError('The dashboard has not been built. Run `npm run build`.')
  return readFileSync(file, 'utf8')
}
