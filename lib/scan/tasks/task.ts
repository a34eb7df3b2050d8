import type { Transaction } from '@/lib/store/client'
import type { Task } from '@/lib/store/tasks'
import type { ProgressListener } from '../progress'
import type { ScanSession } from '../session'

export interface TaskResult {
  /** Runs in the transaction that marks the task done, and only if the task is still this process's. */
  write(tx: Transaction): Promise<void>
  afterWrite?(): void
}

/** Does all the slow work before it returns, so that the transaction stays short. */
export type TaskRunner = (session: ScanSession, task: Task, onProgress: ProgressListener) => Promise<TaskResult>
