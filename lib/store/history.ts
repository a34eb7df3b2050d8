import { groupBy } from '@/lib/common/collections'
import { textArray, writeInBatches } from './bulk'
import type { Database, Transaction } from './client'
import type { StackEventKind } from './generated/enums'

export interface StackVersions {
  id: string
  version: string | null
  stateVersion: string | null
}

/** Releases are written as on the command line. `from` and `to` are equal when only the state's version changed. */
export interface StackEvent {
  at: string
  kind: StackEventKind | 'joined'
  from: string | null
  to: string | null
  stateVersion: string | null
}

/** What one scan changed. `from` means nothing for a stack that was first seen or returned, nor `to` for one that was retired. */
export interface VersionChanges {
  at: string
  changes: { kind: StackEventKind; from: string | null; to: string | null; count: number }[]
}

export interface RetiredStack {
  id: string
  name: string
  version: string | null
  retiredAt: string
}

interface Publication {
  scanId: number
  now: Date
  before: ReadonlyMap<string, StackVersions & { isRetired: boolean }>
  changed: StackVersions[]
  retired: StackVersions[]
}

const EVENTS_PER_STACK = 100
const RETIRED_FOR_MS = 2 * 365 * 86_400_000

export async function recordChanges(
  tx: Transaction,
  { scanId, now, before, changed, retired }: Publication,
): Promise<void> {
  const events = [
    ...changed.flatMap(({ id, version, stateVersion }) => {
      const old = before.get(id)
      const arrival = old ? old.isRetired && 'returned' : 'first_seen'
      if (arrival) return [{ id, kind: arrival, from: null, to: version, stateVersion }]
      const isSame = old?.version === version && old.stateVersion === stateVersion
      return isSame ? [] : [{ id, kind: 'version_changed', from: old?.version ?? null, to: version, stateVersion }]
    }),
    ...retired.map(({ id, version }) => ({ id, kind: 'retired', from: version, to: null, stateVersion: null })),
  ]
  await writeInBatches(
    events,
    (batch) => tx.$executeRaw`
      INSERT INTO stack_events (scan_id, at, stack_id, kind, from_version, to_version, state_version)
      SELECT ${scanId}::int, ${now.toISOString()}::timestamptz, * FROM json_to_recordset(${batch})
        AS given(id text, kind stack_event_kind, "from" text, "to" text, "stateVersion" text)`,
  )
  const withOlderEvents = events.filter(({ kind }) => kind !== 'first_seen').map(({ id }) => id)
  await tx.$executeRaw`
    DELETE FROM stack_events WHERE id IN (
      SELECT id FROM (
        SELECT id, row_number() OVER (PARTITION BY stack_id ORDER BY id DESC) AS age
        FROM stack_events WHERE stack_id = ANY(${textArray(withOlderEvents)})) AS numbered
      WHERE age > ${EVENTS_PER_STACK})`
  await tx.stack.deleteMany({ where: { retiredAt: { lt: new Date(now.getTime() - RETIRED_FOR_MS) } } })
}

/**
 * Newest first.
 * @param formerId the id that its code had before it was joined to its state. That one's end was no retirement.
 */
export async function eventsOf(db: Database, stackId: string, formerId?: string): Promise<StackEvent[]> {
  const rows = await db.stackEvent.findMany({
    where: { stackId: { in: [stackId, formerId ?? stackId] } },
    orderBy: { id: 'desc' },
  })
  const joins = rows.filter((row) => row.stackId !== stackId && row.kind === 'retired')
  const isPartOfJoin = ({ stackId: id, kind, at }: (typeof rows)[number]): boolean =>
    id === stackId && (kind === 'first_seen' || kind === 'returned') && joins.some((join) => +join.at === +at)
  return rows
    .filter((row) => !isPartOfJoin(row))
    .map((row) => ({
      at: row.at.toISOString(),
      kind: joins.includes(row) ? 'joined' : row.kind,
      from: row.fromVersion,
      to: row.toVersion,
      stateVersion: row.stateVersion,
    }))
}

/** Oldest first. Old events are dropped, so a past count is found by undoing changes from today's. */
export async function versionChanges(db: Database): Promise<VersionChanges[]> {
  const groups = await db.stackEvent.groupBy({
    by: ['at', 'kind', 'fromVersion', 'toVersion'],
    _count: true,
    orderBy: { at: 'asc' },
  })
  return [...groupBy(groups, ({ at }) => at.toISOString())].map(([at, ofScan]) => ({
    at,
    changes: ofScan.map((group) => ({
      kind: group.kind,
      from: group.fromVersion,
      to: group.toVersion,
      count: group._count,
    })),
  }))
}

export async function findRetiredStack(db: Database, id: string): Promise<RetiredStack | null> {
  // Postgres refuses a NUL, and the id comes from a URL.
  return id.includes('\0') ? null : ((await retiredStacks(db, id))[0] ?? null)
}

/** @param joinedIds ids that ended only because their code was joined to its state */
export async function recentlyRetired(
  db: Database,
  count: number,
  joinedIds: ReadonlyMap<string, string> = new Map(),
): Promise<RetiredStack[]> {
  return (await retiredStacks(db)).filter(({ id }) => !joinedIds.has(id)).slice(0, count)
}

async function retiredStacks(db: Database, id?: string): Promise<RetiredStack[]> {
  const stacks = await db.stack.findMany({
    where: { id, retiredAt: { not: null } },
    select: { id: true, name: true, version: true, retiredAt: true },
    orderBy: [{ retiredAt: 'desc' }, { name: 'asc' }],
  })
  return stacks.map((stack) => ({ ...stack, retiredAt: stack.retiredAt?.toISOString() ?? '' }))
}
