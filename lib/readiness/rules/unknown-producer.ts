import { listOf } from '@/lib/common/text'
import { locatorOf } from '@/lib/fleet/link/edges'
import { describePattern } from '@/lib/fleet/patterns'
import { evidenceOfRead } from '@/lib/fleet/read-evidence'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { READ_RULES, type ReadMethod, type ReadRule } from '@/lib/terraform/compatibility/state-reads'
import { formatRelease } from '@/lib/terraform/version'
import type { Read } from '../profile'
import { MAX_EVIDENCE } from '../rule'
import { failureOf, hazardOf } from '../traits'
import { readEvidence } from './read-findings'
import type { BinaryRule, Move } from './rule'

/** For a state of which nothing is known. It can be encrypted only if the stack decrypts it today. */
function blindHazard({ profile, to }: Move, method: ReadMethod): ReadRule | null {
  const { assumed } = profile.versions
  return assumed && holds('decrypts', assumed) && !holds('decrypts', to) ? 'R6' : hazardOf(to, method)
}

/** With its code and its version known, a producer's state can be foretold even if it was not read. */
function doubtAbout(move: Move, { producer, method }: Read): ReadRule | null {
  const { to } = move
  const { assumed, possible, tool } = producer.versions
  const isSeen = producer.stored !== null && !producer.stack.state?.fault
  // A failure that is certain is another rule's finding.
  const known = [producer.stored, assumed && producer.writes(assumed)]
  if (known.some((traits) => traits && failureOf(to, traits, method))) return null
  if (isSeen) return assumed && failureOf(to, producer.mayWrite(assumed), method)
  if (!producer.isComplete(tool ?? 'terraform')) return blindHazard(move, method)
  const writer = possible.findLast((candidate) => failureOf(to, producer.writes(candidate), method))
  return writer ? failureOf(to, producer.writes(writer), method) : null
}

export const unknownProducer: BinaryRule = {
  id: 'unknown-producer',
  title: 'It reads a state that tfleet has not seen',
  findsGaps: true,
  check(move) {
    const { view, profile, to, hasArrived } = move
    const { stack } = profile
    const unseen = hasArrived ? [] : profile.producers.filter((read) => doubtAbout(move, read))
    if (hasArrived || unseen.length + stack.looseReads.length === 0) return []
    const hazard = unseen[0] ? doubtAbout(move, unseen[0]) : blindHazard(move, 'remote-state')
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
