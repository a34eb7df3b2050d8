import { isNewer } from '@/lib/analysis/versions'
import { inRepo } from '@/lib/fleet/evidence'
import { formatRelease } from '@/lib/terraform/version'
import { stateEvidence } from '../../rule'
import type { BinaryRule } from '../upgrade'

export const pinDrift: BinaryRule = {
  id: 'pin-drift',
  title: 'The pin and the state disagree',
  check({ facts }) {
    const { pinned, stateRelease, disproved } = facts.versions
    if (disproved && stateRelease) {
      const message = `tfleet.yaml attests ${formatRelease(disproved)}, but ${formatRelease(stateRelease)} has written its state since, so the attestation does not count.`
      const remedy = 'Pin the stack, or renew the attestation.'
      return [{ severity: 'warning', message, remedy, evidence: stateEvidence(facts) }]
    }
    const { code } = facts.stack
    if (!pinned || !stateRelease || pinned === stateRelease || !code?.pin) return []
    const evidence = [...(code.pin.module ? [] : [inRepo(code.repo, code.pin)]), ...stateEvidence(facts)]
    const [pin, written] = [formatRelease(pinned), formatRelease(stateRelease)]
    if (isNewer(stateRelease, pinned)) {
      const message = `Its state was written by ${written}, which is newer than its pin, ${pin}. Someone runs it with another binary.`
      return [
        {
          severity: 'warning',
          message,
          remedy: `Raise the pin to ${written}, and find out what ignores it.`,
          evidence,
        },
      ]
    }
    const message = `The pin says ${pin}, but its state was last written by ${written}. Either it has not been applied, or the apply changed nothing.`
    return [
      { severity: 'note', message, remedy: 'The next apply that changes something confirms the version.', evidence },
    ]
  },
}
