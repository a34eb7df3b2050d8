import { formatRelease } from '@/lib/terraform/version'
import { type FindingDraft, MAX_EVIDENCE, stateEvidence } from '../../rule'
import type { BinaryRule } from '../upgrade'

export const refusedMoves: BinaryRule = {
  id: 'refused-moves',
  title: 'The target rejects a moved or removed block',
  check: ({ view, facts, to }) =>
    (view.replays.ofCurrentCode(facts, to)?.errors ?? [])
      // If the release does not support these blocks at all, the `language` rule reports it.
      .filter(({ summary }) => summary !== 'Unsupported block type')
      .slice(0, MAX_EVIDENCE)
      .map(({ summary, detail }): FindingDraft => ({
        severity: 'blocker',
        message: `${formatRelease(to)} would refuse to plan it. ${summary}: ${detail}.`,
        remedy: 'Correct the block, or the declaration that it names.',
        evidence: stateEvidence(facts),
      })),
}
