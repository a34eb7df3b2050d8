import { isSelected } from '@/lib/analysis/selection'
import type { Plan } from '@/lib/planner/plan'
import type { StackAssessment } from '../../judge'
import type { Assessment } from '../../target'
import type { Cast, Mover } from './nodes'
import type { Ordering } from './order'
import { type Positions, survives } from './positions'

/** The stacks in scope that will not be done when the plan is, each with its cause. */
export function unplannedOf({ view, byId }: Assessment, cast: Cast, { stuck, positions }: Ordering): Plan['unplanned'] {
  const { scope } = view.policy.plan
  return cast.movers.flatMap((mover) => {
    const assessed = byId.get(mover.reader.id)
    if (!assessed || (scope && !isSelected(scope, assessed.profile.stack))) return []
    const { id } = assessed.profile
    const cause = cast.unplanned.get(id) ?? stuck.get(mover) ?? leftBroken(assessed, mover, positions)
    return cause ? [{ stack: id, reason: `${cause.charAt(0).toUpperCase()}${cause.slice(1).replace(/\.$/, '')}.` }] : []
  })
}

/** A stack that has arrived takes no step, and stays blocked unless the plan moves the other end of the read. */
function leftBroken({ verdict }: StackAssessment, mover: Mover, positions: Positions): string | null {
  if (verdict === 'done' || !mover.frozenBecause) return null
  const broken = [...mover.readers, ...mover.producers].find(
    (tie) => !survives({ ...positions.of(tie.reader), route: [] }, positions.of(tie.producer).traits, tie),
  )
  if (!broken) return null
  return broken.producer === mover
    ? `it has reached the target, but \`${broken.reader.reader.name}\` cannot read its state, and no step mends that`
    : `it has reached the target, but cannot read \`${broken.producer.reader.name}\` there: it needs a later release`
}
