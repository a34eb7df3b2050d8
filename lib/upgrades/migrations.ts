import type { FleetView } from '@/lib/analysis/fleet-view'
import type { Migration } from '@/lib/planner/migration'
import { type Progress, trackProgress } from '@/lib/planner/progress'
import { planFor } from './assess'
import { parseTarget } from './kinds'
import type { Assessment } from './target'

export function migrationOf(assessment: Assessment, name: string, now: Date): Migration {
  const plan = planFor(assessment)
  const { view, target } = assessment
  const planned = [...plan.waves.flatMap(({ steps }) => steps), ...plan.unplanned].map(({ stack }) => stack)
  const today = progressOf({ plan, names: {} }, view, target)
  const warned = today.waves.flatMap(({ steps }) => steps).filter(({ warnings }) => warnings.length > 0)
  return {
    format: 1,
    name,
    createdAt: now.toISOString(),
    plan,
    // A stack that is behind today and has no step must not later pass for a new one.
    names: Object.fromEntries([...planned, ...today.newStacks].map((id) => [id, view.nameOf(id)])),
    knownWarnings: Object.fromEntries(warned.map(({ step, warnings }) => [step.id, warnings])),
  }
}

/** @param target that of the plan, for a caller that has parsed it already */
export function progressOf(
  migration: Pick<Migration, 'plan' | 'names' | 'knownWarnings'>,
  view: FleetView,
  target = parseTarget(migration.plan.target),
): Progress {
  return trackProgress(migration, view, target.stepChecker(view, migration.plan))
}
