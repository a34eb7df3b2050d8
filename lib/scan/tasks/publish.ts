import { setImmediate } from 'node:timers/promises'
import { listOf } from '@/lib/common/text'
import { referredTo } from '@/lib/fleet/catalogue'
import type { Fleet, SourceStatus, StateObject } from '@/lib/fleet/model'
import type { CodeReading } from '@/lib/fleet/readings'
import { type Contents, deleteContents } from '@/lib/store/contents'
import { publishFleet, rowsOf } from '@/lib/store/publish'
import { endScan, orderOf, publishedSources } from '@/lib/store/scans'
import { keepOnlySources, statusesOf } from '@/lib/store/sources'
import { loadObjects } from '@/lib/store/state-objects'
import { sourceErrors } from '@/lib/store/tasks'
import { assembleFleet } from '../assemble'
import type { TaskResult, TaskRunner } from './task'

/** Links the latest reading of every source, and replaces the view in one transaction. */
export const publish: TaskRunner = async (session, { scanId }, onProgress) => {
  const { db } = session
  onProgress({ source: 'fleet', activity: 'linking', done: 0, total: 0 })
  // Linking is when a scan needs the most memory.
  await session.closeSources()
  const order = await orderOf(db, scanId)
  const sources = await statusesOf(db, order.sources, await sourceErrors(db, scanId))
  const objects: StateObject[][] = []
  const code = new Map<string, CodeReading>()
  for (const { name, kind } of sources) {
    if (kind === 'bucket') objects.push(await loadObjects(db, name))
    else code.set(name, await session.storedReading(name))
  }
  const fleet = assembleFleet(sources, objects.flat(), code)
  const refusal = reasonToKeepView(fleet, await publishedSources(db))
  if (refusal) return failing(scanId, refusal)

  // Lets the lease be renewed between two long stretches of work.
  await setImmediate()
  const now = new Date()
  const rows = rowsOf(fleet, order.policy, now)
  const unused = unusedContents(await session.storedContents(), [...code.values()])
  const error = errorsOf(sources)
  const status = error ? 'partial' : 'succeeded'
  return {
    async write(tx) {
      await publishFleet(tx, scanId, rows, now)
      await keepOnlySources(tx, sources)
      await deleteContents(tx, unused)
      await endScan(tx, scanId, { status, error, sources, stackCount: fleet.stacks.length })
    },
  }
}

function failing(scanId: number, error: string): TaskResult {
  return { write: (tx) => endScan(tx, scanId, { status: 'failed', error }) }
}

function errorsOf(sources: SourceStatus[]): string | null {
  return sources.flatMap(({ error }) => error ?? []).join('\n') || null
}

/** A mistyped source looks like a new one in place of an old one. Publishing that would retire the old one's stacks. */
function reasonToKeepView({ sources, stacks }: Fleet, published: SourceStatus[]): string | null {
  const neverRead = sources.filter(({ readAt }) => readAt === null)
  if (neverRead.length === sources.length) return errorsOf(sources)
  const dropped = published.filter((old) => old.readAt !== null && !sources.some(({ name }) => name === old.name))
  if (dropped.length === 0) return null
  if (neverRead.length > 0) return errorsOf(sources)

  const withStacks = new Set(stacks.flatMap(({ code, state }) => [code?.repo, state?.source]))
  const isNew = ({ name }: SourceStatus): boolean => !published.some((old) => old.name === name)
  const empty = sources.filter((source) => source.kind !== 'modules' && isNew(source) && !withStacks.has(source.name))
  if (empty.length === 0) return null
  const namesOf = (some: SourceStatus[]): string => listOf(some.map(({ name }) => name))
  return `No stack was found in ${namesOf(empty)}, so the stored stacks of ${namesOf(dropped)} were kept. Check the name.`
}

function unusedContents(stored: Contents, readings: CodeReading[]): Record<keyof Contents, string[]> {
  const used = referredTo(
    readings.flatMap(({ folders }) => folders.flatMap(({ reading }) => reading.stacks)),
    readings.flatMap(({ moduleRepos }) => moduleRepos.map(({ repo }) => repo)),
    stored,
  )
  return {
    outlines: [...stored.outlines.keys()].filter((id) => !used.outlines.has(id)),
    forecasts: [...stored.forecasts.keys()].filter((id) => !used.forecasts.has(id)),
  }
}
