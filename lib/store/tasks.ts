import { asDocument, fromDocument, storableText } from './bulk'
import type { Database, Transaction } from './client'
import { Prisma } from './generated/client'
import type { ScanTrigger, TaskKind } from './generated/enums'
import { endScan, failScan, type TaskProgress } from './scans'
import type { Listed } from './state-objects'

export interface TaskRef {
  id: number
  kind: TaskKind
  source: string | null
}

/** A task that this process has claimed. It stays so while the process reports progress. */
export interface Task extends TaskRef {
  scanId: number
  claim: number
  objects: Listed[]
}

export interface RunningScan {
  id: number
  trigger: ScanTrigger
  /** None of its tasks has renewed its lease for the length of a lease. */
  isSilent: boolean
}

/** Advisory locks and NOTIFY do not work in the embedded database, so ownership is a lease that is renewed. */
const LEASE = Prisma.sql`interval '15 seconds'`
const MAX_LAPSES = 3
const LAPSED_TOO_OFTEN = `the process that worked on it died ${MAX_LAPSES} times, perhaps for lack of memory`

/** Linking keeps a process from reporting, so a larger fleet may be silent for longer. */
export async function runningScan(db: Database): Promise<RunningScan | null> {
  const [scan] = await db.$queryRaw<RunningScan[]>`
    SELECT id, trigger::text, alive_at < now() - ${LEASE} * (1 + (states_listed + folders_parsed) / 5000) AS "isSilent"
    FROM scans WHERE slot = 'running'`
  return scan ?? null
}

/** A scan is left alone while a result is being written, which locks its task and shows that its process lives. */
export function abandonScan(db: Database, { id: scanId }: RunningScan): Promise<void> {
  return db.$transaction(async (tx) => {
    const free = await tx.$queryRaw<
      unknown[]
    >`SELECT id FROM scan_tasks WHERE scan_id = ${scanId} FOR UPDATE SKIP LOCKED`
    if (free.length < (await tx.scanTask.count({ where: { scanId } }))) return
    await endScan(tx, scanId, {
      status: 'failed',
      error: 'The process that ran this scan stopped before it had finished.',
    })
  })
}

/** The waiting tasks whose turn has come. Code is read after the listings, in which it finds its workspaces. */
export async function runnableTasks(db: Database, scanId: number): Promise<TaskRef[]> {
  const open = await db.scanTask.findMany({
    where: { scanId, status: { in: ['waiting', 'running'] } },
    select: { id: true, kind: true, source: true, status: true },
    orderBy: { id: 'asc' },
  })
  const isListing = open.some(({ kind }) => kind === 'list')
  const mustWait = (kind: TaskKind): boolean => (kind === 'publish' ? open.length > 1 : kind === 'repo' && isListing)
  return open
    .filter(({ kind, status }) => status === 'waiting' && !mustWait(kind))
    .map(({ id, kind, source }) => ({ id, kind, source }))
}

/** Null if another process was quicker. */
export async function claimTask(db: Database, id: number): Promise<Task | null> {
  const [task] = await db.$queryRaw<Task[]>`
    UPDATE scan_tasks SET status = 'running', claim = claim + 1, alive_at = now(), activity = NULL, done = 0, total = 0
    WHERE id = ${id} AND status = 'waiting'
    RETURNING id, scan_id AS "scanId", kind::text, source, claim, coalesce(objects, '[]') AS objects`
  if (task) await renewScanLease(db, task.scanId)
  return task ? fromDocument(task) : null
}

/** Renews the lease. */
export async function reportProgress(db: Database, task: Task, progress: Omit<TaskProgress, 'source'>): Promise<void> {
  const renewed = await db.$executeRaw`
    UPDATE scan_tasks SET alive_at = now(), activity = ${progress.activity}, done = ${progress.done}, total = ${progress.total}
    WHERE id = ${task.id} AND claim = ${task.claim} AND status = 'running'`
  if (renewed > 0) await renewScanLease(db, task.scanId)
}

async function renewScanLease(db: Transaction, scanId: number): Promise<void> {
  await db.$executeRaw`UPDATE scans SET alive_at = now() WHERE id = ${scanId}`
}

function stillOwned({ id, claim }: Task): Prisma.ScanTaskWhereInput {
  return { id, claim, status: 'running' }
}

/** Writes the task's result and marks it done, both or neither. It is neither if the task was taken from this process. */
export function finishTask(db: Database, task: Task, write: (tx: Transaction) => Promise<void>): Promise<boolean> {
  return db.$transaction(async (tx) => {
    const { count } = await tx.scanTask.updateMany({ where: stillOwned(task), data: { status: 'done' } })
    if (count === 0) return false
    await write(tx)
    await renewScanLease(tx, task.scanId)
    return true
  })
}

export async function failTask(db: Database, task: Task, error: string): Promise<void> {
  await db.scanTask.updateMany({ where: stillOwned(task), data: { status: 'failed', error: storableText(error) } })
}

/** For a `read` task that could download no state. Its bucket has failed if all its `read` tasks say so. */
export async function noteDenial(tx: Transaction, { id }: Task, cause: string): Promise<void> {
  await tx.scanTask.updateMany({ where: { id }, data: { error: storableText(cause) } })
}

/** Hands the task back, for another process to take at once. */
export async function releaseTask(db: Database, task: Task): Promise<void> {
  await db.scanTask.updateMany({ where: stillOwned(task), data: { status: 'waiting' } })
}

export async function addReadTasks(tx: Transaction, { scanId, source }: Task, parts: Listed[][]): Promise<void> {
  await tx.scanTask.createMany({
    data: parts.map((part) => ({ scanId, kind: 'read', source, objects: asDocument(part) })),
  })
}

/**
 * Takes tasks back from processes that fell silent. The lease grows with each lapse, in case the task only kept its
 * process too busy to report. A task whose result is being written is locked, and is left alone.
 */
export async function reclaimLapsedTasks(db: Database, scanId: number): Promise<void> {
  await db.$executeRaw`
    UPDATE scan_tasks
    SET lapses = lapses + 1,
        status = (CASE WHEN lapses + 1 < ${MAX_LAPSES} THEN 'waiting' ELSE 'failed' END)::task_status,
        error = CASE WHEN lapses + 1 < ${MAX_LAPSES} THEN NULL ELSE ${LAPSED_TOO_OFTEN} END
    WHERE id IN (
      SELECT id FROM scan_tasks
      WHERE scan_id = ${scanId} AND status = 'running' AND alive_at < now() - ${LEASE} * (lapses + 1) * (lapses + 1)
      FOR UPDATE SKIP LOCKED)`
  const publish = await db.scanTask.findFirst({
    where: { scanId, kind: 'publish', status: 'failed' },
    select: { error: true },
  })
  if (publish) await failScan(db, scanId, `The fleet could not be linked: ${publish.error}.`)
}

/** For when it is certain that the processes at work before a time are gone. */
export async function expireLeases(db: Database, renewedBefore: Date): Promise<void> {
  const aliveAt = { lt: renewedBefore }
  await db.scanTask.updateMany({ where: { status: 'running', aliveAt }, data: { aliveAt: new Date(0) } })
  await db.scan.updateMany({ where: { slot: 'running', aliveAt }, data: { aliveAt: new Date(0) } })
}

/** The first error of each source that has one. */
export async function sourceErrors(db: Database, scanId: number): Promise<Map<string, string>> {
  const tasks = await db.scanTask.findMany({
    where: { scanId },
    select: { source: true, kind: true, status: true, error: true },
    orderBy: { id: 'desc' },
  })
  const downloaded = new Set(tasks.filter(({ kind, error }) => kind === 'read' && !error).map(({ source }) => source))
  const failed = tasks.filter(({ source, status, error }) => status === 'failed' || (error && !downloaded.has(source)))
  return new Map(failed.map(({ source, error }) => [source ?? '', error ?? '']))
}
