import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import { PGlite } from '@electric-sql/pglite'
import { createBridge } from '@/lib/store/embedded/bridge'
import { POSTGRES_SOCKET } from '@/lib/store/embedded/layout'
import { Session } from '@/lib/store/embedded/session'

export interface MemoryDatabase {
  url: string
  stop(): Promise<void>
}

/** An empty Postgres inside this process. */
export async function startMemoryDatabase(): Promise<MemoryDatabase> {
  const db = await PGlite.create()
  await db.exec("SET TIME ZONE 'UTC'")
  const directory = mkdtempSync(join(tmpdir(), 'tfleet-'))
  const bridge = createBridge(new Session(db)).listen(join(directory, POSTGRES_SOCKET))
  await once(bridge, 'listening')
  return {
    url: `postgres://postgres@localhost:5432/postgres?host=${encodeURIComponent(directory)}`,
    async stop() {
      await once(bridge.close(), 'close')
      await db.close()
      rmSync(directory, { recursive: true })
    },
  }
}
