import { messageOf, UserError } from '@/lib/common/errors'
import { redactUrls } from '@/lib/common/text'
import { causeOfQueryFault } from '@/lib/store/client'
import { failScan, type TaskProgress } from '@/lib/store/scans'
import { failTask, finishTask, reportProgress, type Task } from '@/lib/store/tasks'
import type { ProgressListener } from './progress'
import type { ScanSession } from './session'
import { readLiveRepo, readModuleRepos } from './tasks/code'
import { publish } from './tasks/publish'
import { listBucket, readStates } from './tasks/states'
import type { TaskResult, TaskRunner } from './tasks/task'

const RUNNERS: Record<Task['kind'], TaskRunner> = {
  list: listBucket,
  read: readStates,
  repo: readLiveRepo,
  modules: readModuleRepos,
  publish,
}
const HEARTBEAT_MS = 1000

/**
 * Runs a claimed task and stores its result or its fault. It throws only when the database fails, which says nothing
 * about the source: the lease then lapses, and the task is tried again.
 */
export async function runTask(session: ScanSession, task: Task, onProgress?: ProgressListener): Promise<void> {
  const { db } = session
  let progress: Omit<TaskProgress, 'source'> = { activity: 'starting', done: 0, total: 0 }
  let beat: Promise<void> | null = null
  const heartbeat = setInterval(() => {
    // A failed heartbeat is ignored: at worst the lease expires and the task is tried again.
    beat ??= reportProgress(db, task, progress)
      .catch(() => {})
      .finally(() => (beat = null))
  }, HEARTBEAT_MS)
  let result: TaskResult
  try {
    result = await RUNNERS[task.kind](session, task, (latest) => {
      progress = latest
      onProgress?.(latest)
    })
  } catch (error) {
    if (causeOfQueryFault(error) !== null) throw error
    const cause = describeFault(task, error)
    return await (task.kind === 'publish' ? failScan(db, task.scanId, cause) : failTask(db, task, cause))
  } finally {
    clearInterval(heartbeat)
  }
  if (await finishTask(db, task, result.write)) result.afterWrite?.()
}

function describeFault({ source }: Task, error: unknown): string {
  if (error instanceof UserError) return error.message
  const work = source ? `read ${source}` : 'link the fleet'
  return `tfleet failed to ${work}, because of an internal error: ${redactUrls(messageOf(error))}`
}
