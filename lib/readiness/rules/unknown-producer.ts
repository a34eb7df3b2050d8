import { listOf } from '@/lib/common/text'
import { locatorOf } from '@/lib/fleet/link/edges'
import { describePattern } from '@/lib/fleet/patterns'
import { evidenceOfRead } from '@/lib/fleet/read-evidence'
import { newestKnown } from '@/lib/terraform/compatibility/releases'
import { READ_RULES, type ReadMethod, type ReadRule } from '@/lib/terraform/compatibility/state-reads'
import { formatRelease, type Release } from '@/lib/terraform/version'
import type { Read } from '../profile'
import { failureOf, traitsWrittenBy } from '../traits'
import { readEvidence } from './read-findings'
import { MAX_EVIDENCE, type Rule } from './rule'

/** The hardest state to read that is not encrypted. Encryption is seen in the object, or in the code. */
const HARDEST = traitsWrittenBy(newestKnown('terraform'), ['check', 'var', 'ephemeral'])

function hazardOf(reader: Release, method: ReadMethod): ReadRule | null {
  return failureOf(reader, HARDEST, method)
}

/** With its code and its version known, a producer's state can be foretold even if it was not read. */
function mayFail(to: Release, { producer, method }: Read): boolean {
  if (producer.stored && !producer.stack.state?.fault) return false
  if (!producer.code?.isComplete) return hazardOf(to, method) !== null
  const { possible } = producer.versions
  return possible.length > 1 && possible.some((writer) => failureOf(to, producer.writes(writer), method))
}

export const unknownProducer: Rule = {
  id: 'unknown-producer',
  title: 'It reads a state that tfleet has not seen',
  check({ view, profile, to, hasArrived }) {
    const { stack } = profile
    const unseen = profile.producers.filter((read) => mayFail(to, read))
    if (hasArrived || unseen.length + stack.looseReads.length === 0) return []
    const hazard = hazardOf(to, 'remote-state') ?? hazardOf(to, unseen[0]?.method ?? 'remote-state')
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
        severity: hazard || unseen.length > 0 ? 'gap' : 'note',
        message: `It reads states that tfleet has not seen: ${listOf(names.map((name) => `\`${name}\``))}. ${consequence}.`,
        remedy: 'Scan the bucket that holds them, or supply what locates them in tfleet.yaml.',
        related: unseen.map(({ producer }) => producer.id),
        evidence: evidence.slice(0, MAX_EVIDENCE),
      },
    ]
  },
}
