import { setTimeout as sleep } from 'node:timers/promises'
import pMap from 'p-map'
import { findScan, type ScanRecord, startCommandScan } from '@/lib/store/scans'
import { abandonScan, claimTask, runnableTasks, runningScan, type TaskRef } from '@/lib/store/tasks'
import { pruneCaches } from './prune-caches'
import { describeProgress } from './progress'
import { runTask } from './run-task'
import { orderFor, ScanSession, type ScanSetting } from './session'

const WAIT_MS = 300
/** One part downloads while the last is being stored. */
const PARTS_AT_ONCE = 2

/** One whole scan in this process, once any scan that is under way has ended. */
export async function scanNow(setting: ScanSetting, say: (activity: string) => void = () => {}): Promise<ScanRecord> {
  const session = new ScanSession(setting, await startWhenFree(setting, say))
  const run = async ({ id }: TaskRef, part = ''): Promise<void> => {
    const task = await claimTask(setting.db, id)
    if (task) await runTask(session, task, (progress) => say(describeProgress(progress) + part))
  }
  try {
    for (;;) {
      const tasks = await runnableTasks(setting.db, session.scanId)
      if (tasks.length === 0) break
      for (const task of tasks.filter(({ kind }) => kind !== 'read')) await run(task)
      const parts = tasks.filter(({ kind }) => kind === 'read')
      const label = (index: number): string => (parts.length > 1 ? ` (part ${index + 1} of ${parts.length})` : '')
      await pMap(parts, (task, index) => run(task, label(index)), { concurrency: PARTS_AT_ONCE })
    }
  } finally {
    await session.closeSources()
  }
  await pruneCaches(setting.cacheDirectory)
  return findScan(setting.db, session.scanId)
}

async function startWhenFree({ db, config }: ScanSetting, say: (activity: string) => void): Promise<number> {
  for (;;) {
    const scanId = await startCommandScan(db, orderFor(config))
    if (scanId !== null) return scanId
    const running = await runningScan(db)
    if (running?.isSilent) await abandonScan(db, running)
    say('waiting for another scan to end')
    await sleep(WAIT_MS)
  }
}
