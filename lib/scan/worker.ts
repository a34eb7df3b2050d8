import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import { messageOf } from '@/lib/common/errors'
import type { Logger } from '@/lib/common/log'
import type { Config } from '@/lib/config/config'
import { causeOfQueryFault } from '@/lib/store/client'
import type { Queue } from '@/lib/store/queue'
import { findScan, startDueScan } from '@/lib/store/scans'
import {
  abandonScan,
  claimTask,
  reclaimLapsedTasks,
  releaseTask,
  runnableTasks,
  runningScan,
  type Task,
} from '@/lib/store/tasks'
import { logOutcome } from './follow'
import { pruneCaches } from './prune-caches'
import { runTask } from './run-task'
import { orderFor, ScanSession, type ScanSetting } from './session'

const IDLE_MS = 500
const AFTER_FAULT_MS = 2000

export interface CurrentConfig {
  config: Config
  /** Why tfleet.yaml cannot be used as it is now. `config` is then from the last time that it could. */
  error: string | null
}

export interface WorkerSetting extends Pick<ScanSetting, 'db' | 'cacheDirectory'> {
  readConfig(): CurrentConfig
}

/**
 * Starts scans that are due and runs their tasks. There is no leader, so any worker can fail without stopping the
 * others.
 */
export class Worker {
  private session: ScanSession | null = null
  private task: Task | null = null
  private configError: string | null = null

  constructor(
    private readonly setting: WorkerSetting,
    private readonly queue: Queue,
    private readonly log: Logger,
  ) {}

  /** On `stop` it hands its task back unfinished. The process is expected to exit then. */
  async run(stop: AbortSignal): Promise<void> {
    if (!stop.aborted) await Promise.race([this.workUntil(stop), once(stop, 'abort')])
    if (this.task) await releaseTask(this.setting.db, this.task).catch((error: unknown) => this.logFault(error))
  }

  private async workUntil(stop: AbortSignal): Promise<void> {
    while (!stop.aborted) {
      try {
        await this.supervise()
        if (!(await this.takeJob(stop))) await sleep(IDLE_MS)
      } catch (error) {
        if (!stop.aborted) this.logFault(error)
        await sleep(AFTER_FAULT_MS)
      }
    }
  }

  private async supervise(): Promise<void> {
    const { db } = this.setting
    const running = await runningScan(db)
    // Also between scans, so that the last good configuration is never older than one that `tfleet scan` has published.
    const { config, error: configError } = this.readConfig()
    if (this.session && this.session.scanId !== running?.id) await this.endSession()
    // `tfleet scan` may have other sources than this worker, so its tasks are not taken over.
    if (running?.trigger === 'command') return running.isSilent ? abandonScan(db, running) : undefined
    const scanId = running?.id ?? (await startDueScan(db, { ...orderFor(config), configError }, config.scanInterval))
    if (scanId === null) return
    if (!running) this.log.info({ scan: scanId }, 'scan started')
    this.session ??= this.startSession(scanId, config)
    await reclaimLapsedTasks(db, scanId)
    await this.queue.offer(await runnableTasks(db, scanId))
  }

  private async takeJob(stop: AbortSignal): Promise<boolean> {
    const job = await this.queue.take()
    if (!job) return false
    const task = stop.aborted ? null : await claimTask(this.setting.db, job.task)
    if (task) await this.work(task)
    await job.complete()
    return true
  }

  private async work(task: Task): Promise<void> {
    if (this.session && this.session.scanId !== task.scanId) await this.endSession()
    this.session ??= this.startSession(task.scanId, this.readConfig().config)
    this.log.debug({ scan: task.scanId, task: task.id, kind: task.kind, source: task.source }, 'task started')
    this.task = task
    await runTask(this.session, task).finally(() => (this.task = null))
    if (task.kind !== 'publish') return
    const scan = await findScan(this.setting.db, task.scanId)
    // The server that asked for a scan as it started reports the outcome itself.
    if (scan.trigger !== 'start') logOutcome(this.log, scan)
  }

  private readConfig(): CurrentConfig {
    const current = this.setting.readConfig()
    if (current.error && current.error !== this.configError)
      this.log.error({ cause: current.error }, 'configuration is invalid, keeping the last good one')
    this.configError = current.error
    return current
  }

  /** A scan keeps the configuration that it began with. */
  private startSession(scanId: number, config: Config): ScanSession {
    const { db, cacheDirectory } = this.setting
    return new ScanSession({ db, config, cacheDirectory }, scanId)
  }

  private async endSession(): Promise<void> {
    const { session } = this
    this.session = null
    await session?.closeSources()
    await pruneCaches(this.setting.cacheDirectory)
  }

  private logFault(error: unknown): void {
    this.log.error({ cause: causeOfQueryFault(error) ?? messageOf(error) }, 'worker interrupted')
  }
}
