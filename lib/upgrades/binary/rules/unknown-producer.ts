import { failureOnUnknownState } from '@/lib/analysis/judged-read'
import { doubtOf } from '@/lib/analysis/read-outcome'
import type { Read } from '@/lib/analysis/stack-facts'
import { unique } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import { locatorOf } from '@/lib/fleet/link/edges'
import { describePattern } from '@/lib/fleet/patterns'
import { evidenceOfRead } from '@/lib/fleet/read-evidence'
import { looseReadRemedy, MAX_REMEDIES, unseenProducerRemedy } from '@/lib/fleet/remedies'
import { READ_RULES, type ReadRule } from '@/lib/terraform/compatibility/state-reads'
import { formatRelease } from '@/lib/terraform/version'
import { MAX_EVIDENCE } from '../../rule'
import type { BinaryRule } from '../upgrade'
import { readEvidence } from './read-findings'

export const unknownProducer: BinaryRule = {
  id: 'unknown-producer',
  title: 'The stack reads a state that tfleet has not seen',
  findsGaps: true,
  check({ view, facts, to, hasReachedTarget }) {
    const { stack } = facts
    const doubtAbout = (read: Read): ReadRule | undefined => doubtOf(read.ifReaderRuns(to), 'unknown-producer')?.rule
    const unseen = hasReachedTarget ? [] : facts.producers.filter(doubtAbout)
    if (hasReachedTarget || unseen.length + stack.looseReads.length === 0) return []
    const probableFailure = facts.probableProducers.map((read) => read.ifReaderRuns(to).failure?.rule).find(Boolean)
    const hazard = unseen[0]
      ? doubtAbout(unseen[0])
      : (probableFailure ?? failureOnUnknownState(facts, to, 'remote-state'))
    const names = [
      ...unseen.map(({ producer }) => producer.name),
      ...stack.looseReads.map(({ block, target }) =>
        target.kind === 'unresolved' ? describePattern(target) : (locatorOf(target) ?? block),
      ),
    ]
    const consequence = hazard
      ? `${formatRelease(to)} would fail if one holds ${READ_RULES[hazard].cause}`
      : `${formatRelease(to)} reads every known kind of unencrypted state`
    const probable = facts.probableProducers.map(({ producer }) => `\`${producer.name}\``)
    const guess = probable.length > 0 ? ` It probably reads ${listOf(probable)}.` : ''
    const remedies = [
      ...unseen.map(({ producer }) => unseenProducerRemedy(producer.stack, view.fleet.sources)),
      ...stack.looseReads.map(({ target }) => looseReadRemedy(target, stack, view.fleet.sources)),
    ]
    const evidence = [
      ...unseen.flatMap((read) => readEvidence(view, read)),
      ...stack.looseReads.flatMap(({ block }) => evidenceOfRead(stack, block, view.fleet.outlines) ?? []),
    ]
    return [
      {
        severity: hazard ? 'gap' : 'note',
        message: `It reads states whose content tfleet does not know: ${listOf(names.map((name) => `\`${name}\``))}. ${consequence}.${guess}`,
        remedy: unique(remedies).slice(0, MAX_REMEDIES).join(' '),
        related: unseen.map(({ producer }) => producer.id),
        evidence: evidence.slice(0, MAX_EVIDENCE),
      },
    ]
  },
}
