import { REMEDIES } from '@/lib/fleet/remedies'
import { type Rule, stateEvidence } from '../rule'

export const noCode: Rule = {
  id: 'no-code',
  title: 'Its code was not found',
  findsGaps: true,
  check({ profile }) {
    if (profile.code) return []
    const message = 'No scanned code owns this state, so its constraints, syntax and validations are not known.'
    return [{ severity: 'gap', message, remedy: REMEDIES.noCode, evidence: stateEvidence(profile) }]
  },
}
