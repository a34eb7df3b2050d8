import type { Policy } from '@/lib/config/policy'
import type { SourceStatus } from '@/lib/fleet/model'
import { asDocument, fromDocument, storableJson, storableText } from './bulk'
import type { Database, Transaction } from './client'
import type { Prisma } from './generated/client'
import type { ScanStatus, ScanTrigger, TaskKind } from './generated/enums'
import { addSources } from './sources'

export type { ScanStatus, ScanTrigger }

/** What a scan is to read. The sources are as they would be if none had ever been read. */
export interface ScanOrder {
  sources: SourceStatus[]
  policy: Policy
  /** Set when the order is from the last good tfleet.yaml, since today's is invalid. */
  configError?: string | null
}

export interface ScanFigures {
  statesListed: number
  /** The rest had an ETag that was already known. */
  statesRead: number
  foldersParsed: number
}

export interface ScanRecord extends ScanFigures {
  id: number
  status: ScanStatus
  trigger: ScanTrigger
  requestedBy: string | null
  requestedAt: string
  startedAt: string | null
  finishedAt: string | null
  error: string | null
  /** Why it ran with an earlier tfleet.yaml. */
  configError: string | null
  stackCount: number
  /** While it runs. */
  tasks: { total: number; finished: number; running: TaskProgress[] }
}

export interface TaskProgress {
  /** Null for the last task, which links the fleet. */
  source: string | null
  activity: string
  done: number
  total: number
}

export const PUBLISHED: ScanStatus[] = ['succeeded', 'partial']

const KEPT_SCANS = 500
const START_LOCK = 72707370
const FIRST_TASK: Record<SourceStatus['kind'], TaskKind> = { bucket: 'list', repo: 'repo', modules: 'modules' }

const WITH_PROGRESS = {
  omit: { policy: true, sources: true },
  include: { tasks: { omit: { objects: true }, orderBy: { id: 'asc' } } },
} satisfies Prisma.ScanDefaultArgs

/** Asks the workers for a scan. Requests that come before it starts are one request. */
export async function requestScan(db: Database, trigger: ScanTrigger, requestedBy: string | null): Promise<ScanRecord> {
  const [requested] = await db.$queryRaw<{ id: number }[]>`
    INSERT INTO scans (status, slot, trigger, requested_by)
    VALUES ('requested', 'requested', ${trigger}::scan_trigger, ${requestedBy && storableText(requestedBy)})
    ON CONFLICT (slot) DO UPDATE SET slot = excluded.slot
    RETURNING id`
  return findScan(db, requested?.id ?? 0)
}

/** Null while another scan runs. */
export function startCommandScan(db: Database, order: ScanOrder): Promise<number | null> {
  return startScan(db, order, (tx) => createScan(tx, 'command'))
}

/** Starts the requested scan, or a scheduled one if the last began longer ago than the interval. */
export function startDueScan(db: Database, order: ScanOrder, intervalMs: number): Promise<number | null> {
  return startScan(db, order, async (tx) => {
    const requested = await tx.scan.findUnique({ where: { slot: 'requested' }, select: { id: true } })
    if (requested) return requested.id
    const recent = await tx.$queryRaw<unknown[]>`
      SELECT 1 FROM scans WHERE started_at > now() - make_interval(secs => ${intervalMs / 1000}) LIMIT 1`
    return recent.length > 0 ? null : createScan(tx, 'schedule')
  })
}

async function createScan(tx: Transaction, trigger: ScanTrigger): Promise<number> {
  return (await tx.scan.create({ data: { status: 'requested', trigger }, select: { id: true } })).id
}

function startScan(
  db: Database,
  { sources, policy, configError }: ScanOrder,
  choose: (tx: Transaction) => Promise<number | null>,
): Promise<number | null> {
  return db.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(${START_LOCK})`
    const scanId = (await tx.scan.count({ where: { slot: 'running' } })) > 0 ? null : await choose(tx)
    if (scanId === null) return null
    await tx.$executeRaw`
      UPDATE scans
      SET status = 'running', slot = 'running', started_at = now(), alive_at = now(),
          sources = ${storableJson(sources)}::json, policy = ${storableJson(policy)}::json,
          config_error = ${configError ? storableText(configError) : null}
      WHERE id = ${scanId}`
    await addSources(tx, sources)
    const firstTasks = sources.map(({ name, kind }) => ({ scanId, kind: FIRST_TASK[kind], source: name }))
    await tx.scanTask.createMany({ data: [...firstTasks, { scanId, kind: 'publish' }] })
    return scanId
  })
}

export async function orderOf(db: Database, scanId: number): Promise<ScanOrder> {
  return fromDocument(
    await db.scan.findUniqueOrThrow({ where: { id: scanId }, select: { sources: true, policy: true } }),
  )
}

/** The sources of the view that is being served. */
export async function publishedSources(db: Database): Promise<SourceStatus[]> {
  const scan = await db.scan.findFirst({ ...LATEST_PUBLISHED, select: { sources: true } })
  return fromDocument(scan?.sources ?? [])
}

/** Not by id: `tfleet scan` can overtake a scan that was requested earlier. */
export const LATEST_PUBLISHED = {
  where: { status: { in: PUBLISHED } },
  orderBy: [{ startedAt: 'desc' }, { id: 'desc' }],
} satisfies Prisma.ScanFindFirstArgs

export async function addFigures(tx: Transaction, scanId: number, figures: Partial<ScanFigures>): Promise<void> {
  const data = Object.fromEntries(Object.entries(figures).map(([name, increment]) => [name, { increment }]))
  await tx.scan.updateMany({ where: { id: scanId }, data })
}

export type ScanOutcome =
  | { status: 'failed'; error: string }
  | { status: 'succeeded' | 'partial'; error: string | null; sources: SourceStatus[]; stackCount: number }

/** Its tasks go with it, after which no process that still works on one can write. */
export async function endScan(tx: Transaction, scanId: number, outcome: ScanOutcome): Promise<void> {
  await tx.scanTask.deleteMany({ where: { scanId } })
  await tx.scan.updateMany({
    where: { id: scanId, slot: 'running' },
    data: {
      status: outcome.status,
      error: outcome.error && storableText(outcome.error),
      slot: null,
      finishedAt: new Date(),
      ...(outcome.status !== 'failed' && { sources: asDocument(outcome.sources), stackCount: outcome.stackCount }),
    },
  })
  const served = await tx.scan.findFirst({ ...LATEST_PUBLISHED, select: { id: true } })
  await tx.scan.deleteMany({ where: { id: { lte: scanId - KEPT_SCANS, not: served?.id }, slot: null } })
}

export async function failScan(db: Database, scanId: number, error: string): Promise<void> {
  await db.$transaction((tx) => endScan(tx, scanId, { status: 'failed', error }))
}

export async function findScan(db: Database, id: number): Promise<ScanRecord> {
  return recordOf(await db.scan.findUniqueOrThrow({ where: { id }, ...WITH_PROGRESS }))
}

/** Newest first. */
export async function recentScans(db: Database, count: number): Promise<ScanRecord[]> {
  return (await db.scan.findMany({ orderBy: { id: 'desc' }, take: count, ...WITH_PROGRESS })).map(recordOf)
}

/** That of the scan that started last. */
export async function latestConfigError(db: Database): Promise<string | null> {
  const scan = await db.scan.findFirst({
    where: { startedAt: { not: null } },
    orderBy: LATEST_PUBLISHED.orderBy,
    select: { configError: true },
  })
  return scan?.configError ?? null
}

/** Of the scans that ended within the period. */
export async function countScans(db: Database, sinceMs: number): Promise<Map<ScanStatus, number>> {
  const where = { finishedAt: { gte: new Date(Date.now() - sinceMs) } }
  const groups = await db.scan.groupBy({ by: ['status'], where, _count: true })
  return new Map(groups.map(({ status, _count: count }) => [status, count]))
}

function recordOf({ tasks, ...scan }: Prisma.ScanGetPayload<typeof WITH_PROGRESS>): ScanRecord {
  return {
    id: scan.id,
    status: scan.status,
    trigger: scan.trigger,
    requestedBy: scan.requestedBy,
    requestedAt: scan.requestedAt.toISOString(),
    startedAt: scan.startedAt?.toISOString() ?? null,
    finishedAt: scan.finishedAt?.toISOString() ?? null,
    error: scan.error,
    configError: scan.configError,
    statesListed: scan.statesListed,
    statesRead: scan.statesRead,
    foldersParsed: scan.foldersParsed,
    stackCount: scan.stackCount,
    tasks: {
      total: tasks.length,
      finished: tasks.filter(({ status }) => status === 'done' || status === 'failed').length,
      running: tasks
        .filter(({ status }) => status === 'running')
        .map(({ source, activity, done, total }) => ({ source, activity: activity ?? 'starting', done, total })),
    },
  }
}
