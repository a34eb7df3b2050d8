import { REMEDIES } from '@/lib/fleet/remedies'
import { type Rule, stateEvidence } from '../rule'

export const noCode: Rule = {
  id: 'no-code',
  title: 'No code was found for this state',
  findsGaps: true,
  check({ facts }) {
    if (facts.code) return []
    const message = 'No scanned code owns this state, so its constraints, syntax and validations are not known.'
    return [{ severity: 'gap', message, remedy: REMEDIES.noCode, evidence: stateEvidence(facts) }]
  },
}
