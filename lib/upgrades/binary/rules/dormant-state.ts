import { worstFailureOf } from '@/lib/analysis/read-outcome'
import { listOf } from '@/lib/common/text'
import { locationUrl } from '@/lib/terraform/state/location'
import { stateEvidence } from '../../rule'
import type { BinaryRule } from '../upgrade'

export const dormantState: BinaryRule = {
  id: 'dormant-state',
  title: 'A dormant state blocks other upgrades',
  check({ facts, to }) {
    const { state } = facts.stack
    if (!facts.isDormant || !state) return []
    const held = facts.producers
      .filter((read) => worstFailureOf(read.ifProducerRuns(to)))
      .map(({ producer }) => producer)
    if (held.length === 0) return []
    return [
      {
        severity: 'warning',
        message: `It has no code and was last written on ${state.modifiedAt.slice(0, 10)}, but it blocks the upgrade of ${listOf(held.map(({ name }) => `\`${name}\``))}.`,
        remedy: `If it is no longer in use, add \`${locationUrl(state)}\` to \`retired\` in tfleet.yaml.`,
        related: held.map(({ id }) => id),
        evidence: stateEvidence(facts),
      },
    ]
  },
}
