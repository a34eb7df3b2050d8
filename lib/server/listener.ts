import { once } from 'node:events'
import { createServer, type RequestListener } from 'node:http'
import { type AddressInfo, isIPv6 } from 'node:net'
import { codeOf, UserError } from '@/lib/common/errors'
import { causeOf } from '@/lib/sources/system-errors'

export interface Listener {
  port: number
  url: string
  /** Lets requests that are under way finish, for a short while. */
  close(): Promise<void>
}

const DRAIN_MS = 3000
/** Longer than the minute for which load balancers reuse a connection. */
const KEEP_ALIVE_MS = 65_000

export async function listen(host: string, wantedPort: number, handler: RequestListener): Promise<Listener> {
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, handler)
  try {
    await once(server.listen(wantedPort, host), 'listening')
  } catch (error) {
    const cause = codeOf(error) === 'EADDRINUSE' ? 'the port is in use. Choose another with --port' : causeOf(error)
    throw new UserError(`Cannot listen on ${host}:${wantedPort}: ${cause}.`)
  }
  const { port } = server.address() as AddressInfo
  return {
    port,
    url: `http://${isIPv6(host) ? `[${host}]` : host}:${port}`,
    async close() {
      const deadline = setTimeout(() => server.closeAllConnections(), DRAIN_MS)
      await once(server.close(), 'close')
      clearTimeout(deadline)
    },
  }
}
