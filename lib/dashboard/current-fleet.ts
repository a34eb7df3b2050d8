import { setTimeout as sleep } from 'node:timers/promises'
import { FleetView } from '@/lib/analysis'
import type { Database } from '@/lib/store/client'
import { loadSnapshot, publishedScanId, type Snapshot } from '@/lib/store/snapshot'

export interface HeldFleet {
  snapshot: Snapshot
  view: FleetView
  viewedAt: number
}

/** Verdicts depend on the time, through waivers that expire and sources that go stale. */
const VIEW_LIFE_MS = 10 * 60_000
/** The embedded database answers nobody while a scan is being published. */
const PATIENCE_MS = 200

/** The published fleet, held in memory. While the database is busy or away, the last one is served. */
export class CurrentFleet {
  private held: HeldFleet | null = null
  private checking: Promise<number | null> | null = null
  private loading: Promise<void> | null = null

  /** @param prepare works out what most requests will want, before any of them sees the view */
  constructor(
    private readonly db: Database,
    private readonly prepare: (view: FleetView) => void,
  ) {}

  /** Null until a scan has been published. */
  async get(): Promise<HeldFleet | null> {
    try {
      const scanId = await this.latestScanId()
      if (scanId !== null && scanId !== this.held?.snapshot.scanId) await this.load()
    } catch (error) {
      if (!this.held) throw error
    }
    if (this.held && Date.now() - this.held.viewedAt > VIEW_LIFE_MS) this.hold(this.held.snapshot)
    return this.held
  }

  private latestScanId(): Promise<number | null> {
    const checking = (this.checking ??= publishedScanId(this.db).finally(() => (this.checking = null)))
    return this.held ? Promise.race([checking, sleep(PATIENCE_MS, null)]) : checking
  }

  private load(): Promise<void> {
    return (this.loading ??= loadSnapshot(this.db, this.held?.snapshot)
      .then((snapshot) => void (snapshot && this.hold(snapshot)))
      .finally(() => (this.loading = null)))
  }

  private hold(snapshot: Snapshot): void {
    const now = new Date()
    this.held = { snapshot, view: new FleetView(snapshot.fleet, snapshot.policy, now), viewedAt: now.getTime() }
    this.prepare(this.held.view)
  }
}
