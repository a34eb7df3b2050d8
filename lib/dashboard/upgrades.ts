import { setImmediate } from 'node:timers/promises'
import type { FleetView } from '@/lib/analysis'
import { cached, groupBy } from '@/lib/common/collections'
import { listOf, plural } from '@/lib/common/text'
import { type OutdatedRow, outdatedRow } from '@/lib/reports/outdated'
import { outlookOf, stacksOlderThan, type Upgradable, upgradablesOf } from '@/lib/upgrades'
import { memoize } from './memo'

export const upgradesOf = memoize(upgradablesOf)

/** An outlook is small, so all of a view's are kept. */
const rowsOf = memoize<FleetView, [], Map<Upgradable, OutdatedRow>>(() => new Map())

export function findUpgradable(view: FleetView, kind: string | null, name: string | null): Upgradable | undefined {
  return upgradesOf(view).find((upgradable) => upgradable.name === name && (kind === null || upgradable.kind === kind))
}

export const UNKNOWN_VERSION = 'unknown'

interface UserChoice {
  inUse: string | null
  olderThan: string | null
  among?: readonly string[]
}

/** The stacks that use it at the chosen versions, and why a choice can match none. */
export function usersOf(
  { name, versions, isOlder }: Upgradable,
  { inUse, olderThan, among }: UserChoice,
): { ids: Set<string>; errors: string[] } {
  const chosen = versions.filter(({ version }) => inUse === null || inUse === (version ?? UNKNOWN_VERSION))
  const older = chosen.filter(({ version }) => olderThan === null || (version !== null && isOlder(version, olderThan)))
  const allowed = among && new Set(among)
  const isNoVersion =
    olderThan !== null && versions.some(({ version }) => version && isOlder(version, olderThan) === null)
  return {
    ids: new Set(older.flatMap(({ stacks }) => stacks).filter((id) => allowed?.has(id) ?? true)),
    errors: [
      ...(chosen.length === 0 ? [`No stack uses ${name} at ${inUse}.`] : []),
      ...(isNoVersion ? [`"${olderThan}" is not a version.`] : []),
    ],
  }
}

/** Works them out one at a time, and lets other requests in between. */
export async function judgedRows(view: FleetView, upgradables: readonly Upgradable[]): Promise<OutdatedRow[]> {
  const rows: OutdatedRow[] = []
  for (const upgradable of upgradables) {
    if (!rowsOf(view).has(upgradable)) await setImmediate()
    rows.push(cached(rowsOf(view), upgradable, () => outdatedRow(upgradable, outlookOf(view, upgradable))))
  }
  return rows
}

/** "Newer versions are known for 1 binary, 5 providers and 12 modules." It needs no verdict. */
export function summariseUpgrades(upgradables: readonly Upgradable[]): string {
  const isBehind = (upgradable: Upgradable): boolean =>
    upgradable.newest !== null && stacksOlderThan(upgradable, upgradable.newest).length > 0
  const counts = [...groupBy(upgradables.filter(isBehind), ({ kind }) => kind)].map(([kind, { length }]) =>
    plural(length, kind, kind === 'binary' ? 'binaries' : `${kind}s`),
  )
  return counts.length > 0 ? `Newer versions are known for ${listOf(counts)}.` : 'No stack is known to be behind.'
}
