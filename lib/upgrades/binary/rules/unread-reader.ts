import { listOf } from '@/lib/common/text'
import { formatRelease } from '@/lib/terraform/version'
import { stateEvidence } from '../../rule'
import type { BinaryRule } from '../upgrade'

/** Thousands of stacks can share one cause; the problem list names them all. */
const MAX_NAMED_READERS = 25

export const unreadReader: BinaryRule = {
  id: 'unread-reader',
  title: 'A stack that was not fully read may read this state',
  findsGaps: true,
  check({ view, facts, to, mayWrite }) {
    const { effective } = facts.versions
    const before = facts.stored ?? (effective && facts.writes(effective))
    if (!before || before === mayWrite) return []
    const lockedOut = view.unreadReaders.lockedOut(before, mayWrite)
    // Other rules report on readers that are known.
    const known = new Set([facts, ...facts.readers.map(({ reader }) => reader.facts)].filter(Boolean))
    const readers = lockedOut
      .slice(0, MAX_NAMED_READERS + known.size)
      .filter((reader) => !known.has(reader.facts))
      .slice(0, MAX_NAMED_READERS)
    if (readers.length === 0) return []
    const names = readers.map(({ name }) => `\`${name}\``)
    return [
      {
        severity: 'gap',
        isAboutState: lockedOut.every((reader) => reader.facts?.code === null),
        message: `tfleet does not know which states are read by ${listOf(names, 3)}. A read of this one could fail after an apply with ${formatRelease(to)}.`,
        remedy:
          'Make the unread state, file or module readable. Or check that stack by hand, and waive the finding that says it was not read.',
        related: readers.flatMap((reader) => reader.facts?.id ?? []),
        evidence: stateEvidence(facts),
      },
    ]
  },
}
