import { doubtOf } from '@/lib/analysis/read-outcome'
import type { FindingDraft } from '../../rule'
import type { BinaryRule, BinaryUpgrade } from '../upgrade'
import { capitalised, nameOf, readEvidence } from './read-findings'

const REMEDY =
  'Give the reader an `encryption` block with `remote_state_data_sources`. If it has the key from `TF_ENCRYPTION`, waive this finding.'

function asReader({ view, facts, to }: BinaryUpgrade): FindingDraft[] {
  return facts.producers
    .filter((read) => doubtOf(read.ifReaderRuns(to), 'encryption-key'))
    .map((read) => ({
      severity: 'gap',
      message: `This stack reads \`${read.producer.name}\`, whose state OpenTofu encrypts, and its code shows no key.`,
      remedy: REMEDY,
      related: [read.producer.id],
      evidence: readEvidence(view, read),
    }))
}

function asProducer({ view, facts, to }: BinaryUpgrade): FindingDraft[] {
  if (facts.stored?.triggers.includes('encrypted')) return []
  return facts.readers
    .filter((read) => doubtOf(read.ifProducerRuns(to), 'encryption-key'))
    .map((read) => ({
      severity: 'gap',
      message: `${capitalised(nameOf(read.reader))} reads this stack’s state, which the next apply encrypts, and is not known to have the key.`,
      remedy: REMEDY,
      related: [read.reader.id],
      evidence: readEvidence(view, read),
    }))
}

export const encryptionKey: BinaryRule = {
  id: 'encryption-key',
  title: 'A reader may lack the key to an encrypted state',
  findsGaps: true,
  check: (upgrade) => [...asReader(upgrade), ...asProducer(upgrade)],
}
