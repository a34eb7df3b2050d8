import type { FleetView } from '@/lib/analysis/fleet-view'
import type { Migration } from '@/lib/planner/migration'
import { type Progress, trackProgress } from '@/lib/planner/progress'
import { planFor } from './assess'
import { parseTarget } from './kinds'
import type { Assessment } from './target'

export function migrationOf(assessment: Assessment, name: string, now: Date): Migration {
  const plan = planFor(assessment)
  const ids = [...plan.waves.flatMap(({ steps }) => steps), ...plan.unplanned].map(({ stack }) => stack)
  return {
    format: 1,
    name,
    createdAt: now.toISOString(),
    plan,
    names: Object.fromEntries(ids.map((id) => [id, assessment.view.nameOf(id)])),
  }
}

/** @param target that of the plan, for a caller that has parsed it already */
export function progressOf(
  migration: Pick<Migration, 'plan' | 'names'>,
  view: FleetView,
  target = parseTarget(migration.plan.target),
): Progress {
  return trackProgress(migration, view, target.stepChecker(view, migration.plan))
}
