import { unique } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import type { Fleet, SourceStatus, StackCode } from '@/lib/fleet/model'
import type { Database } from '@/lib/store/client'
import { hasOtherStack, servedStackIds, type StackOrigin, stackOrigins } from '@/lib/store/served-stacks'
import { locationUrl } from '@/lib/terraform/state/location'

const ADVICE = 'If that is meant, run `tfleet scan --allow-retire-all` once, with the same sources and database.'
const REPLACED = 'now holds only different ones, and may belong to another fleet, so its last reading was kept.'

/** For a source that gave nothing, and had stacks before. */
export function refuseEmptied(cause: string): string {
  return `${cause} Its last reading was kept, since all of its stacks would be retired. ${ADVICE}`
}

export function refuseReplaced(source: string, what: 'stacks' | 'states'): string {
  return `None of the known ${what} of ${source} was found. It ${REPLACED} ${ADVICE}`
}

export function wasReplaced({ error }: SourceStatus): boolean {
  return error?.includes(REPLACED) ?? false
}

/** Whether any stack of a repo is still in its folder, or still has its state. */
export function sharesStack(before: readonly StackCode[], now: readonly StackCode[]): boolean {
  const marksOf = ({ path, backend }: StackCode): string[] =>
    backend.kind === 's3' ? [path, locationUrl(backend)] : [path]
  const known = new Set(before.flatMap(marksOf))
  return now.some((stack) => marksOf(stack).some((mark) => known.has(mark)))
}

/** Why the fleet must not replace the one that is served, if it would retire every stack of some source. */
export async function whyNotRetire(db: Database, { stacks }: Fleet): Promise<string | null> {
  const served = new Set(await servedStackIds(db))
  const present = new Set(stacks.map(({ id }) => id))
  const missing = await stackOrigins(
    db,
    [...served].filter((id) => !present.has(id)),
  )
  // An id follows the state's location, so it changes when a syntax error hides the backend, and when that is fixed.
  const inFolder = new Map(stacks.flatMap((stack) => (stack.code ? [[folderOf(stack.code), stack]] : [])))
  const leaving = missing.filter((origin) => {
    const successor = inFolder.get(folderOf(origin))
    return !successor || (origin.isLocated && successor.location !== null)
  })
  const leavingIds = leaving.map(({ id }) => id)
  const continuing = new Set(
    stacks.filter(({ id }) => served.has(id)).flatMap(({ code, state }) => [code?.repo, state?.source]),
  )
  const losing: string[] = []
  for (const source of unique(leaving.flatMap(({ repo, bucketSource }) => [repo ?? [], bucketSource ?? []].flat()))) {
    if (!continuing.has(source) && !(await hasOtherStack(db, source, leavingIds))) losing.push(source)
  }
  if (losing.length === 0) return null
  const effect =
    leaving.length === served.size
      ? `The database holds another fleet, from ${listOf(losing.sort())}, and this scan found none of its stacks.`
      : `This scan would retire every stack of ${listOf(losing.sort())}.`
  return `${effect} The stored fleet was kept. ${ADVICE}`
}

function folderOf({ repo, path, variant }: Pick<StackOrigin, 'repo' | 'path' | 'variant'>): string {
  return JSON.stringify([repo, path, variant])
}
