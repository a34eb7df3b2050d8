import type { FleetView } from '@/lib/analysis/fleet-view'
import type { Migration } from './migration'

/** A stack's id changes when its code is joined to its state. This is the migration with today's ids. */
export function withJoinedStacks(migration: Migration, view: FleetView): Migration {
  const { plan, names } = migration
  const follow = (id: string): string => (view.byId.has(id) ? id : (view.joinedIds.get(id) ?? id))
  if (Object.keys(names).every((id) => follow(id) === id)) return migration
  const following = <Item extends { stack: string }>(item: Item): Item => ({ ...item, stack: follow(item.stack) })
  return {
    ...migration,
    names: Object.fromEntries(Object.entries(names).map(([id, name]) => [follow(id), name])),
    plan: {
      ...plan,
      unplanned: plan.unplanned.map(following),
      waves: plan.waves.map(({ number, requests, steps }) => ({
        number,
        requests: requests.map((request) => ({ ...request, stacks: request.stacks.map(follow) })),
        steps: steps.map((step) => ({ ...following(step), waitsFor: step.waitsFor.map(following) })),
      })),
    },
  }
}
