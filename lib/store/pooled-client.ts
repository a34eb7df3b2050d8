import { AsyncLocalStorage } from 'node:async_hooks'
import pg from 'pg'

const asAtLoad = AsyncLocalStorage.snapshot()

/**
 * A socket keeps the context in which it was opened. A pooled one outlives the request that opened it, and would keep
 * that page in memory, with the whole fleet as it was then.
 */
export class PooledClient extends pg.Client {
  constructor(config?: pg.ClientConfig) {
    super(config)
    const connect = this.connect.bind(this) as (...args: unknown[]) => unknown
    this.connect = ((...args: unknown[]) => asAtLoad(connect, ...args)) as pg.Client['connect']
  }
}
