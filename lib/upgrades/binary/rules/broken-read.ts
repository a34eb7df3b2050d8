import type { Read } from '@/lib/analysis/stack-facts'
import { formatRelease } from '@/lib/terraform/version'
import { fixTitle } from '../../fix'
import { type Draft, stateEvidence } from '../../rule'
import type { BinaryRule, Move } from '../upgrade'
import { causeOf, moveReader, readEvidence, whoRuns } from './read-findings'

function asProducer({ view, profile, to }: Move, read: Read): Draft[] {
  const today = read.today.failure
  if (!today) return []
  const afterwards = read.ifProducerRuns(to).failure
  return [
    {
      severity: afterwards ? 'blocker' : 'warning',
      message: `${whoRuns(read.reader, today.release)} and cannot read this stack’s state today: it fails on ${causeOf(today.rule)}.`,
      ...moveReader(read, afterwards ?? today),
      related: [read.reader.id],
      waiver: read.producerWaiver,
      evidence: [...readEvidence(view, read), ...stateEvidence(profile)],
    },
  ]
}

function asReader({ view, to }: Move, read: Read): Draft[] {
  const { producer } = read
  const today = read.today.failure
  if (!today) return []
  const afterwards = read.failureOn(to, today.state)
  const { remedy, fix } = moveReader(read, afterwards ?? today)
  return [
    {
      severity: afterwards ? 'blocker' : 'warning',
      message: `On ${formatRelease(today.release)} this stack cannot read \`${producer.name}\` today: it fails on ${causeOf(today.rule)}.`,
      remedy: afterwards
        ? `${formatRelease(to)} cannot read it either. ${remedy}`
        : `The move to ${formatRelease(to)} mends it. The smallest fix: ${fixTitle(fix)}.`,
      fix,
      related: [producer.id],
      waiver: read.readerWaiver,
      evidence: [...readEvidence(view, read), ...stateEvidence(producer)],
    },
  ]
}

export const brokenRead: BinaryRule = {
  id: 'broken-read',
  title: 'A read is broken today',
  orders: true,
  check: (move) => [
    ...move.profile.readers.flatMap((read) => asProducer(move, read)),
    ...move.profile.producers.flatMap((read) => asReader(move, read)),
    ...(move.profile.selfRead ? asReader(move, move.profile.selfRead) : []),
  ],
}
