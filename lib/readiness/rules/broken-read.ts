import { formatRelease } from '@/lib/terraform/version'
import type { Read } from '../profile'
import { failureToday } from '../reads'
import { type Draft, stateEvidence } from '../rule'
import { failureOf } from '../traits'
import { causeOf, moveReader, readEvidence, whoRuns } from './read-findings'
import type { BinaryRule, Move } from './rule'

function asProducer({ view, profile, writes }: Move, read: Read): Draft[] {
  const [rule, { assumed }] = [failureToday(read), read.reader.versions]
  if (!rule || !assumed || !profile.stored) return []
  const staysBroken = failureOf(assumed, writes, read.method) !== null
  return [
    {
      severity: staysBroken ? 'blocker' : 'warning',
      message: `${whoRuns(read.reader, assumed)} and cannot read this stack’s state today: it fails on ${causeOf(rule)}.`,
      ...moveReader(read, assumed, staysBroken ? writes : profile.stored),
      related: [read.reader.id],
      evidence: [...readEvidence(view, read), ...stateEvidence(profile)],
    },
  ]
}

function asReader({ view, profile, to }: Move, read: Read): Draft[] {
  const { producer, method } = read
  const [rule, { assumed }] = [failureToday(read), profile.versions]
  if (!rule || !assumed || !producer.stored) return []
  const staysBroken = failureOf(to, producer.stored, method) !== null
  const { remedy, fix } = moveReader(read, staysBroken ? to : assumed, producer.stored)
  return [
    {
      severity: staysBroken ? 'blocker' : 'warning',
      message: `On ${formatRelease(assumed)} this stack cannot read \`${producer.name}\` today: it fails on ${causeOf(rule)}.`,
      remedy: staysBroken
        ? `${formatRelease(to)} cannot read it either. ${remedy}`
        : `The move to ${formatRelease(to)} mends it. The smallest fix: ${fix?.title}.`,
      fix,
      related: [producer.id],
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
