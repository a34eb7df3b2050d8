import { failureOnUnknownState } from '@/lib/analysis/judged-read'
import { doubtOf } from '@/lib/analysis/read-outcome'
import type { Read } from '@/lib/analysis/stack-facts'
import { listOf } from '@/lib/common/text'
import { locatorOf } from '@/lib/fleet/link/edges'
import { describePattern } from '@/lib/fleet/patterns'
import { evidenceOfRead } from '@/lib/fleet/read-evidence'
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
    const hazard = unseen[0] ? doubtAbout(unseen[0]) : failureOnUnknownState(facts, to, 'remote-state')
    const names = [
      ...unseen.map(({ producer }) => producer.name),
      ...stack.looseReads.map(({ block, target }) =>
        target.kind === 'unresolved' ? describePattern(target) : (locatorOf(target) ?? block),
      ),
    ]
    const consequence = hazard
      ? `${formatRelease(to)} would fail if one holds ${READ_RULES[hazard].cause}`
      : `${formatRelease(to)} reads every known kind of unencrypted state`
    const evidence = [
      ...unseen.flatMap((read) => readEvidence(view, read)),
      ...stack.looseReads.flatMap(({ block }) => evidenceOfRead(stack, block, view.fleet.outlines) ?? []),
    ]
    return [
      {
        severity: hazard ? 'gap' : 'note',
        message: `It reads states whose content tfleet does not know: ${listOf(names.map((name) => `\`${name}\``))}. ${consequence}.`,
        remedy: 'Scan the bucket and the code behind them, or supply what locates them in tfleet.yaml.',
        related: unseen.map(({ producer }) => producer.id),
        evidence: evidence.slice(0, MAX_EVIDENCE),
      },
    ]
  },
}
