import { setTimeout as sleep } from 'node:timers/promises'
import { type Database, ping } from '@/lib/store/client'

const PATIENCE_MS = 5000

/** Anyone may call the probe, so calls that overlap share one query. */
export function readinessProbe(db: Database): () => Promise<string | null> {
  const unreachable = 'The database does not answer.'
  let asking: Promise<string | null> | null = null
  return () => {
    asking ??= ping(db)
      .then(
        () => null,
        () => unreachable,
      )
      .finally(() => (asking = null))
    return Promise.race([asking, sleep(PATIENCE_MS, unreachable, { ref: false })])
  }
}
