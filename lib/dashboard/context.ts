import { LRUCache } from 'lru-cache'
import { cache } from 'react'
import type { FleetView } from '@/lib/analysis'
import { cached } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import type { Snapshot } from '@/lib/store/snapshot'
import { type Assessment, assessView, defaultTarget, parseTarget, planFor, type Target } from '@/lib/upgrades'
import { database } from './connection'
import { CurrentFleet, type HeldFleet } from './current-fleet'

export type PageContext =
  | { kind: 'empty' }
  | { kind: 'bad-target'; message: string }
  | { kind: 'ready'; snapshot: Snapshot; view: FleetView; assessment: Assessment }

const TARGETS_HELD = 4

const assessments = new WeakMap<FleetView, LRUCache<string, Assessment>>()
const defaultTargets = new WeakMap<FleetView, Target>()
let current: CurrentFleet | undefined

function latestFleet(): Promise<HeldFleet | null> {
  return (current ??= new CurrentFleet(database(), prepare)).get()
}

/**
 * A request's cache outlives it: sockets and Prisma's list of closed transactions keep the context that they were made
 * in. A strong reference would keep one fleet in memory for each of them.
 */
const fleetOfRequest = cache(async (): Promise<WeakRef<HeldFleet> | null> => {
  const held = await latestFleet()
  return held && new WeakRef(held)
})

/** The published fleet, or null until there is one. Every part of one page gets the same, whatever is published meanwhile. */
export async function heldFleet(): Promise<HeldFleet | null> {
  const reference = await fleetOfRequest()
  return reference && (reference.deref() ?? latestFleet())
}

function prepare(view: FleetView): void {
  orBadTarget(() => planFor(assessmentFor(view, defaultTargetOf(view))))
}

export function defaultTargetOf(view: FleetView): Target {
  return cached(defaultTargets, view, () => defaultTarget(view))
}

/** The published fleet, judged for the `target` parameter or for its default target. */
export async function pageContext(params: URLSearchParams): Promise<PageContext> {
  const written = params.get('target')
  const chosen = written ? orBadTarget(() => parseTarget(written)) : null
  if (chosen && 'kind' in chosen) return chosen

  const held = await heldFleet()
  if (!held) return { kind: 'empty' }
  const { snapshot, view } = held
  // Only the fleet shows that a module has no such tag.
  return orBadTarget(() => {
    const target = chosen ?? defaultTargetOf(view)
    return { kind: 'ready', snapshot, view, assessment: assessmentFor(view, target) } as const
  })
}

function orBadTarget<Result>(work: () => Result): Result | Extract<PageContext, { kind: 'bad-target' }> {
  try {
    return work()
  } catch (error) {
    if (error instanceof UserError) return { kind: 'bad-target', message: error.message }
    throw error
  }
}

function assessmentFor(view: FleetView, target: Target): Assessment {
  const byTarget = cached(assessments, view, () => new LRUCache<string, Assessment>({ max: TARGETS_HELD }))
  const assessment = byTarget.get(target.text) ?? assessView(view, target)
  byTarget.set(target.text, assessment)
  return assessment
}
