import type { FleetView } from '@/lib/analysis'
import { UserError } from '@/lib/common/errors'
import { findMigration, listMigrations, type SavedMigration } from '@/lib/store/saved-migrations'
import { database } from './connection'
import { memoize } from './memo'
import { type Board, savedBoard } from './plan-board'

/** A saved plan never changes, but its name can be taken again once it is deleted. */
const slotFor = memoize<FleetView, [name: string, createdAt: string], { board?: Board }>(() => ({}))

/**
 * A large plan is megabytes, so it is read and ticked off once for each scan. Null if it has just been deleted, and the
 * error if it is malformed, which must not cost the pages that show other things too.
 */
export async function loadBoard(
  view: FleetView,
  { name, createdAt }: SavedMigration,
): Promise<Board | UserError | null> {
  const slot = slotFor(view, name, createdAt)
  if (slot.board) return slot.board
  const migration = await findMigration(database(), name).catch((error: unknown) => {
    if (error instanceof UserError) return error
    throw error
  })
  if (migration instanceof UserError) return migration
  return migration && (slot.board = savedBoard(view, migration))
}

const MOST_ON_OVERVIEW = 3

/** The newest migrations that still have work left, whatever their target. */
export async function loadOpenBoards(view: FleetView): Promise<Board[]> {
  const newest = (await listMigrations(database())).slice(0, MOST_ON_OVERVIEW)
  const boards = await Promise.all(newest.map((saved) => loadBoard(view, saved)))
  return boards.flatMap((board) => (!(board instanceof UserError) && board?.progress?.currentWave ? [board] : []))
}
