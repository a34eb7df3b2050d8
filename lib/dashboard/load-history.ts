import { type VersionChanges, versionChanges } from '@/lib/store/history'
import type { Snapshot } from '@/lib/store/snapshot'
import { database } from './connection'

const histories = new WeakMap<Snapshot, VersionChanges[]>()

/** History changes only with a scan, so it is read once for each. */
export async function historyUpTo(snapshot: Snapshot): Promise<VersionChanges[]> {
  const history = histories.get(snapshot) ?? (await versionChanges(database()))
  histories.set(snapshot, history)
  return history
}
