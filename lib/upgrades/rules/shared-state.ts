import { listOf } from '@/lib/common/text'
import { REMEDIES } from '@/lib/fleet/remedies'
import { type Rule, stateEvidence } from '../rule'

export const sharedState: Rule = {
  id: 'shared-state',
  title: 'Another folder uses the same state',
  findsGaps: true,
  check({ view, facts }) {
    const others = facts.stack.sharesStateWith
    if (others.length === 0) return []
    const message = `The same state is used by ${listOf(others.map((id) => `\`${view.nameOf(id)}\``))}, so it is not known which code it belongs to.`
    return [{ severity: 'gap', message, remedy: REMEDIES.sharedState, related: others, evidence: stateEvidence(facts) }]
  },
}
