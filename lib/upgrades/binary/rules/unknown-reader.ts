import { doubtOf } from '@/lib/analysis/read-outcome'
import type { Reader } from '@/lib/analysis/stack-facts'
import { failingAmong } from '@/lib/analysis/state-features'
import type { FindingDraft } from '../../rule'
import type { BinaryRule } from '../upgrade'
import { capitalised, nameOf, readEvidence } from './read-findings'

function doubtAbout({ facts, versions: { basis, possible } }: Reader): { doubt: string; remedy: string } {
  if (!facts)
    return { doubt: 'has no known version', remedy: 'Ask for their version, and add it to the partner in tfleet.yaml.' }
  if (facts.versions.isPinUnread)
    return { doubt: 'has a pin that could not be read', remedy: 'Fix the file that pins that stack.' }
  if (basis === 'pin')
    return {
      doubt: facts.stack.code?.pinConflicts.length
        ? 'has pins that conflict'
        : 'has a state that is newer than its pin',
      remedy: 'Make sure that only one version runs that stack, and pin that one.',
    }
  return {
    doubt: basis ? `is not pinned, so it may run anything from ${possible[0]?.version}` : 'has no known version',
    remedy: 'Pin that stack, or attest its version in tfleet.yaml.',
  }
}

export const unknownReader: BinaryRule = {
  id: 'unknown-reader',
  title: 'A reader’s version is not known',
  findsGaps: true,
  check: ({ view, facts, to }) =>
    facts.readers.flatMap((read): FindingDraft[] => {
      const { reader, method } = read
      const state = doubtOf(read.ifProducerRuns(to), 'reader-version')?.state
      if (!state) return []
      const failing = failingAmong(reader.versions.possible, state, method)
      const { doubt, remedy } = doubtAbout(reader)
      return [
        {
          severity: 'gap',
          message: `${capitalised(nameOf(reader))} reads this stack’s state and ${doubt}. These versions would fail after the upgrade: ${failing}.`,
          remedy,
          related: [reader.id],
          evidence: readEvidence(view, read),
        },
      ]
    }),
}
