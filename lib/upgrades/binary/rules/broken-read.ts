import type { Read } from '@/lib/analysis/stack-facts'
import { formatRelease } from '@/lib/terraform/version'
import { fixTitle } from '../../fix'
import { type FindingDraft, stateEvidence } from '../../rule'
import type { BinaryRule, BinaryUpgrade } from '../upgrade'
import { causeOf, readEvidence, upgradeReader, whoRuns } from './read-findings'

function asProducer({ view, facts, to }: BinaryUpgrade, read: Read): FindingDraft[] {
  const today = read.today.failure
  if (!today) return []
  const afterwards = read.ifProducerRuns(to).failure
  return [
    {
      severity: afterwards ? 'blocker' : 'warning',
      message: `${whoRuns(read.reader, today.release)} and cannot read this stack’s state today: it fails on ${causeOf(today.rule)}.`,
      ...upgradeReader(read, afterwards ?? today),
      related: [read.reader.id],
      waiver: read.producerWaiver,
      evidence: [...readEvidence(view, read), ...stateEvidence(facts)],
    },
  ]
}

function asReader({ view, to }: BinaryUpgrade, read: Read): FindingDraft[] {
  const { producer } = read
  const today = read.today.failure
  if (!today) return []
  const afterwards = read.failureOn(to, today.state)
  const { remedy, fix } = upgradeReader(read, afterwards ?? today)
  return [
    {
      severity: afterwards ? 'blocker' : 'warning',
      message: `On ${formatRelease(today.release)} this stack cannot read \`${producer.name}\` today: it fails on ${causeOf(today.rule)}.`,
      remedy: afterwards
        ? `${formatRelease(to)} cannot read it either. ${remedy}`
        : `Upgrading to ${formatRelease(to)} fixes the read.${fix ? ` The smallest fix: ${fixTitle(fix)}.` : ''}`,
      fix,
      related: [producer.id],
      waiver: read.readerWaiver,
      evidence: [...readEvidence(view, read), ...stateEvidence(producer)],
    },
  ]
}

export const brokenRead: BinaryRule = {
  id: 'broken-read',
  title: 'A remote state read fails today',
  orders: true,
  check: (upgrade) => [
    ...upgrade.facts.readers.flatMap((read) => asProducer(upgrade, read)),
    ...upgrade.facts.producers.flatMap((read) => asReader(upgrade, read)),
    ...(upgrade.facts.selfRead ? asReader(upgrade, upgrade.facts.selfRead) : []),
  ],
}
