import { once } from 'node:events'
import { createServer, get, type IncomingMessage } from 'node:http'
import type { Socket } from 'node:net'
import { duplexPair } from 'node:stream'
import { finished } from 'node:stream/promises'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Database } from '@/lib/store/client'
import { publishedScanId } from '@/lib/store/snapshot'
import type { DashboardApp } from './dashboard-app'

const PATHS = ['/', '/api/v1/graph']
const POLL_MS = 500
/** The dashboard also renews its view as time passes. */
const REFRESH_MS = 60_000

/** Asks the dashboard for the default target's view of each new scan, so that the first visitor does not wait for it. */
export class WarmUp {
  private last: { scanId: number; at: number } | undefined

  constructor(
    private readonly app: DashboardApp,
    private readonly db: Database,
  ) {}

  /** The pages' code also answers the API routes, once it is loaded. */
  async loadPages(): Promise<void> {
    await this.request('/').catch(() => null)
  }

  /** Never rejects: a visitor meets the same fault, and is told of it. */
  async run(): Promise<void> {
    const scanId = await publishedScanId(this.db).catch(() => null)
    if (scanId === null || (scanId === this.last?.scanId && Date.now() - this.last.at < REFRESH_MS)) return
    this.last = { scanId, at: Date.now() }
    for (const path of PATHS) await this.request(path).catch(() => null)
  }

  async repeat(stop: AbortSignal): Promise<void> {
    while (await sleep(POLL_MS, true, { signal: stop }).catch(() => false)) await this.run()
  }

  /** The request has no sign-in, so it goes through a pair of streams and not through a port. */
  private async request(path: string): Promise<void> {
    const [client, server] = duplexPair()
    const answering = createServer((request, response) => {
      this.app.handle(request, response).catch(() => client.destroy())
    })
    answering.emit('connection', server)
    try {
      const [response] = (await once(get({ path, createConnection: () => client as Socket }), 'response')) as [
        IncomingMessage,
      ]
      await finished(response.resume())
    } finally {
      client.destroy()
      server.destroy()
    }
  }
}
