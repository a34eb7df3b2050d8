import PgBoss from 'pg-boss'
import { connectionSettings } from './connection-settings'
import { QUEUE } from './queue-name'
import type { TaskRef } from './tasks'

/** All that a job carries. The worker finds the source in its own configuration. */
interface JobData {
  task: number
  source: string | null
}

export interface Job {
  task: number
  complete(): Promise<void>
}

export interface Queue {
  /** A task that is already queued is not queued again. */
  offer(tasks: TaskRef[]): Promise<void>
  take(): Promise<Job | null>
  close(): Promise<void>
}

const HOUR_SECONDS = 3600

/** pg-boss hands the jobs out. It does not retry them: a task's lease notices a dead worker much sooner. */
export async function openQueue(connectionString: string, onError: (error: Error) => void): Promise<Queue> {
  const boss = new PgBoss({
    ...connectionSettings(connectionString),
    max: 2,
    schedule: false,
    archiveCompletedAfterSeconds: HOUR_SECONDS,
    deleteAfterHours: 1,
  })
  boss.on('error', onError)
  await boss.start()
  await boss.createQueue(QUEUE, { name: QUEUE, policy: 'short', retryLimit: 0, expireInSeconds: HOUR_SECONDS })
  return {
    async offer(tasks) {
      const jobs = tasks.map(({ id, source }) => ({
        name: QUEUE,
        singletonKey: String(id),
        data: { task: id, source },
      }))
      if (jobs.length > 0) await boss.insert(jobs)
    },
    async take() {
      const [job] = await boss.fetch<JobData>(QUEUE)
      return job ? { task: job.data.task, complete: () => boss.complete(QUEUE, job.id) } : null
    },
    close: () => boss.stop({ graceful: false, wait: true }),
  }
}
