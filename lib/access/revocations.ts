import { setTimeout as sleep } from 'node:timers/promises'

/** Shared by all the servers of a deployment. */
export interface RevocationStore {
  list(): Promise<string[]>
  add(id: string, expiresAt: Date): Promise<void>
}

/** The embedded database answers nobody while a scan is being published. */
const PATIENCE_MS = 500
const RETRY_MS = 2000

/** The sessions that were signed out of. While the store is busy or away, its last answer holds. */
export class Revocations {
  private stored: Set<string> | null = null
  private loading: Promise<void> | null = null
  /** Those that ended on this server, with the time at which their cookies expire. */
  private readonly own = new Map<string, number>()

  /** @param store gives null while the server starts, when no request is served anyway */
  constructor(private readonly store: () => RevocationStore | null) {}

  /** Rejects if the store has never answered. */
  async has(id: string): Promise<boolean> {
    const store = this.store()
    if (store && !this.own.has(id)) {
      const loading = (this.loading ??= this.load(store))
      await (this.stored ? Promise.race([loading.catch(() => {}), sleep(PATIENCE_MS)]) : loading)
    }
    return this.own.has(id) || !!this.stored?.has(id)
  }

  async add(id: string, expiresAt: Date): Promise<void> {
    for (const [other, time] of this.own) if (time < Date.now()) this.own.delete(other)
    this.own.set(id, expiresAt.getTime())
    await Promise.race([this.save(id, expiresAt), sleep(PATIENCE_MS)])
  }

  private async load(store: RevocationStore): Promise<void> {
    try {
      this.stored = new Set(await store.list())
    } finally {
      this.loading = null
    }
  }

  private async save(id: string, expiresAt: Date): Promise<void> {
    const trySaving = async (): Promise<boolean> =>
      (await this.store()
        ?.add(id, expiresAt)
        .then(
          () => true,
          () => false,
        )) ?? false
    while (Date.now() < expiresAt.getTime() && !(await trySaving())) await sleep(RETRY_MS, null, { ref: false })
  }
}
