import { holds } from '@/lib/terraform/compatibility/boundaries'
import { mayLackKey } from '../encryption'
import type { Draft } from '../rule'
import { capitalised, nameOf, readEvidence } from './read-findings'
import type { BinaryRule, Move } from './rule'

const REMEDY =
  'Give the reader an `encryption` block with `remote_state_data_sources`. If it has the key from `TF_ENCRYPTION`, waive this finding.'

function asReader({ view, profile, to }: Move): Draft[] {
  // A release that cannot decrypt fails for certain, which is another rule's finding.
  if (!holds('decrypts', to)) return []
  return profile.producers
    .filter(({ producer }) => {
      const { assumed } = producer.versions
      return [producer.stored, assumed && producer.writes(assumed)].some((state) => state && mayLackKey(profile, state))
    })
    .map((read) => ({
      severity: 'gap',
      message: `This stack reads \`${read.producer.name}\`, whose state OpenTofu encrypts, and its code shows no key.`,
      remedy: REMEDY,
      related: [read.producer.id],
      evidence: readEvidence(view, read),
    }))
}

function asProducer({ view, profile, writes }: Move): Draft[] {
  if (profile.stored?.triggers.includes('encrypted')) return []
  return profile.readers
    .filter(({ reader }) => {
      const { assumed } = reader.versions
      return assumed && holds('decrypts', assumed) && mayLackKey(reader, writes)
    })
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
  check: (move) => [...asReader(move), ...asProducer(move)],
}
