import { formatRelease, isAtLeast } from '@/lib/terraform/version'
import { stateEvidence } from '../../rule'
import type { BinaryRule } from '../upgrade'

export const requiredStop: BinaryRule = {
  id: 'required-stop',
  title: 'The stack must be upgraded to 0.12 first',
  check({ facts, to }) {
    const { effective } = facts.versions
    if (!effective || isAtLeast(effective.version, '0.12.0') || !isAtLeast(to.version, '0.13.0')) return []
    return [
      {
        severity: 'blocker',
        message: `It is on ${effective.version}. Its code must be converted before it can run ${formatRelease(to)}, and only 0.12 has the converter.`,
        remedy: 'Upgrade to 0.12.31, run `terraform 0.12upgrade`, and apply.',
        evidence: stateEvidence(facts),
        fix: { kind: 'convert-with-0.12' },
      },
    ]
  },
}
