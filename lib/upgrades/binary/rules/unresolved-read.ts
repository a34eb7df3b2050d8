import type { FleetView, OpenRead } from '@/lib/analysis/fleet-view'
import { failingAmong, type StateFeatures } from '@/lib/analysis/state-features'
import { cached, unique, uniqueBy } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import { PatternIndex } from '@/lib/fleet/pattern-index'
import { anyLocationOf, describePattern, patternOf } from '@/lib/fleet/patterns'
import { evidenceOfRead } from '@/lib/fleet/read-evidence'
import { looseReadRemedy, MAX_REMEDIES } from '@/lib/fleet/remedies'
import { MAX_EVIDENCE } from '../../rule'
import type { BinaryRule } from '../upgrade'

/** Thousands of stacks can share one cause; the problem list names all the readers. */
const MAX_NAMED_READERS = 25

const blockingByView = new WeakMap<FleetView, Map<StateFeatures, PatternIndex<OpenRead>>>()

function blockingReads(view: FleetView, state: StateFeatures): PatternIndex<OpenRead> {
  return cached(
    cached(blockingByView, view, () => new Map()),
    state,
    () =>
      new PatternIndex(
        view.openReads
          .map(({ pattern, readers }) => ({
            pattern,
            readers: readers.filter(({ reader }) => failingAmong(reader.versions.possible, state, 'remote-state')),
          }))
          .filter(({ readers }) => readers.length > 0),
      ),
  )
}

export const unresolvedRead: BinaryRule = {
  id: 'unresolved-read',
  title: 'An unresolved read could refer to this state',
  findsGaps: true,
  check({ view, facts, mayWrite }) {
    const location = anyLocationOf(facts.stack)
    if (!location || mayWrite === facts.stored) return []
    const reads = blockingReads(view, mayWrite)
      .naming(location)
      .filter(({ readers }) => readers.some(({ reader }) => reader !== facts))
    const sites = reads
      .flatMap(({ readers }) => readers.slice(0, MAX_NAMED_READERS + 1))
      .filter(({ reader }) => reader !== facts)
    const named = uniqueBy(sites, ({ reader }) => reader.id).slice(0, MAX_NAMED_READERS)
    if (named.length === 0) return []
    const patterns = listOf(
      reads.map(({ pattern }) => `\`${describePattern(pattern)}\``),
      2,
    )
    return [
      {
        severity: 'gap',
        message: `A read of ${patterns} could refer to this state, and the upgrade could break its reader: ${listOf(
          named.map(({ reader }) => `\`${reader.name}\``),
          3,
        )}.`,
        remedy: unique(
          named.flatMap(({ reader: { stack }, block }) =>
            stack.looseReads
              .filter((read) => read.block === block && patternOf(read.target))
              .map(({ target }) => looseReadRemedy(target, stack, view.fleet.sources)),
          ),
        )
          .slice(0, MAX_REMEDIES)
          .join(' '),
        related: named.map(({ reader }) => reader.id),
        evidence: named
          .slice(0, MAX_EVIDENCE)
          .flatMap(({ reader, block }) => evidenceOfRead(reader.stack, block, view.fleet.outlines) ?? []),
      },
    ]
  },
}
