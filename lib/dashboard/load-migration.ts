import type { FleetView } from '@/lib/analysis'
import { cached } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import { findMigration, listMigrations, type SavedMigration } from '@/lib/store/saved-migrations'
import { database } from './connection'
import { memoize } from './memo'
import { type Board, savedBoard } from './plan-board'

/** By name and time of saving: a saved plan never changes, but its name can be taken again once it is deleted. */
const boardsOf = memoize<FleetView, [], Map<string, Board>>(() => new Map())

/**
 * A large plan is megabytes, so it is read and ticked off once for each scan. Null if it has just been deleted, and the
 * error if it is malformed, which must not cost the pages that show other things too.
 */
export async function loadBoard(
  view: FleetView,
  { name, createdAt }: SavedMigration,
): Promise<Board | UserError | null> {
  const key = `${createdAt} ${name}`
  const known = boardsOf(view).get(key)
  if (known) return known
  const migration = await findMigration(database(), name).catch((error: unknown) => {
    if (error instanceof UserError) return error
    throw error
  })
  if (migration instanceof UserError) return migration
  return migration && cached(boardsOf(view), key, () => savedBoard(view, migration))
}

/** The migrations that still have work left, whatever their target. Those with the most steps done come first. */
export async function loadOpenBoards(view: FleetView): Promise<Board[]> {
  const boards = await Promise.all((await listMigrations(database())).map((saved) => loadBoard(view, saved)))
  return boards
    .flatMap((board) => (!(board instanceof UserError) && board?.progress?.currentWave ? [board] : []))
    .sort((a, b) => (b.progress?.done ?? 0) - (a.progress?.done ?? 0))
}
