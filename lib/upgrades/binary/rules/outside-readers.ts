import { lockedOut } from '@/lib/analysis/state-features'
import { stateEvidence } from '../../rule'
import type { BinaryRule } from '../upgrade'

export const outsideReaders: BinaryRule = {
  id: 'outside-readers',
  title: 'The upgrade could break readers outside the fleet',
  findsGaps: true,
  check({ view, facts, writes, mayWrite }) {
    const { stored } = facts
    const hasUnknownReaders = view.selections.hasUnknownReaders(facts.stack)
    const writesNewTrigger = writes.triggers.some((trigger) => !stored?.triggers.includes(trigger))
    const releases =
      hasUnknownReaders || writesNewTrigger ? lockedOut(stored, hasUnknownReaders ? mayWrite : writes) : []
    if (releases.length === 0) return []
    const message = `After the upgrade, these releases can no longer read its state: ${releases.join(', ')}.`
    const evidence = stateEvidence(facts)
    if (!hasUnknownReaders)
      return [
        {
          severity: 'note',
          message,
          remedy: 'If anyone outside the fleet reads it, declare them under `partners` in tfleet.yaml.',
          evidence,
        },
      ]
    return [
      {
        severity: 'gap',
        message: `tfleet.yaml says that unknown parties read this state. ${message}`,
        remedy:
          'Send them the notice for outside readers. Declare those who answer under `partners`, and then waive this finding.',
        evidence,
      },
    ]
  },
}
