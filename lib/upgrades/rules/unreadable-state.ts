import { UNREADABLE_STATE_REMEDIES } from '@/lib/fleet/remedies'
import { type Rule, stateEvidence } from '../rule'

export const unreadableState: Rule = {
  id: 'unreadable-state',
  title: 'The state could not be read',
  findsGaps: true,
  check({ facts }) {
    const { state } = facts.stack
    const evidence = stateEvidence(facts)
    if (state?.fault) {
      const earlier = state.summary ? ' What is shown is from the last time that it could be read.' : ''
      return [
        {
          severity: 'gap',
          message: state.fault.detail + earlier,
          remedy: UNREADABLE_STATE_REMEDIES[state.fault.reason],
          evidence,
        },
      ]
    }
    if (!state || facts.versions.release) return []
    return [
      {
        severity: 'gap',
        message: 'Its state does not say which version wrote it.',
        remedy: 'Pin the stack, or attest its version in tfleet.yaml.',
        evidence,
      },
    ]
  },
}
