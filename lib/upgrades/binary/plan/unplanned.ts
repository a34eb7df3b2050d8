import { asReason } from '@/lib/planner/groups'
import type { Plan } from '@/lib/planner/plan'
import type { StackAssessment } from '../../judge'
import type { Assessment } from '../../target'
import type { PlanNode, PlanNodes } from './nodes'
import type { Ordering } from './order'
import { canAlwaysRead, type Positions } from './positions'

/** The stacks in scope that will not be done when the plan is, each with its cause. */
export function unplannedOf(
  { view, byId }: Assessment,
  planNodes: PlanNodes,
  { stuck, positions }: Ordering,
): Plan['unplanned'] {
  return planNodes.nodes.flatMap((node) => {
    const assessed = byId.get(node.id)
    if (!assessed || !view.selections.isInScope(assessed.facts.stack)) return []
    const { id } = assessed.facts
    const cause = planNodes.unplanned.get(id) ?? stuck.get(node) ?? leftBroken(assessed, node, positions)
    return cause ? [{ stack: id, reason: asReason(cause) }] : []
  })
}

/**
 * A stack that already runs the target has no step, and stays blocked unless the plan upgrades the other stack of the
 * read.
 */
function leftBroken({ verdict }: StackAssessment, node: PlanNode, positions: Positions): string | null {
  if (verdict === 'done' || !node.heldBecause) return null
  const broken = [...node.readers, ...node.producers].find(
    (constraint) =>
      !canAlwaysRead(
        { ...positions.of(constraint.reader), route: [] },
        positions.of(constraint.producer).stateFeatures,
        constraint,
      ),
  )
  if (!broken) return null
  return broken.producer === node
    ? `it has reached the target, but \`${broken.reader.name}\` cannot read its state, and no step fixes that`
    : `it has reached the target, but cannot read \`${broken.producer.name}\` there: it needs a later release`
}
