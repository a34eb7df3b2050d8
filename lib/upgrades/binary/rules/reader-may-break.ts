import { worstFailureOf } from '@/lib/analysis/read-outcome'
import { formatRelease } from '@/lib/terraform/version'
import type { FindingDraft } from '../../rule'
import type { BinaryRule } from '../upgrade'
import { causeOf, readEvidence, upgradeReader, whoRuns } from './read-findings'

export const readerMayBreak: BinaryRule = {
  id: 'reader-may-break',
  title: 'Unread code could break a reader',
  findsGaps: true,
  check: ({ view, facts, to, writes, mayWrite }) =>
    (mayWrite === writes ? [] : facts.readers).flatMap((read): FindingDraft[] => {
      const { reader } = read
      const outcome = read.ifProducerRuns(to)
      const failure = outcome.failure ? null : worstFailureOf(outcome)
      if (!failure) return []
      const { release: effective, rule } = failure
      const { remedy, fix } = upgradeReader(read, failure)
      return [
        {
          severity: 'gap',
          message: `${whoRuns(reader, effective)} and reads this stack’s state. Not all of this stack’s code was read, and ${formatRelease(to)} may write ${causeOf(rule)}.`,
          remedy: `${remedy} Or let tfleet read all of the code.`,
          related: [reader.id],
          evidence: readEvidence(view, read),
          fix,
        },
      ]
    }),
}
