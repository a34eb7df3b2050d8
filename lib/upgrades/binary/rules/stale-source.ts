import type { StackFacts } from '@/lib/analysis/stack-facts'
import { failureOnHardestState, lockedOut } from '@/lib/analysis/state-features'
import type { SourceStatus } from '@/lib/fleet/model'
import type { FindingDraft } from '../../rule'
import type { BinaryRule, BinaryUpgrade } from '../upgrade'

function comesFrom({ stack }: StackFacts, { kind, name }: SourceStatus): boolean {
  return kind === 'repo' ? stack.code?.repo === name : stack.state?.source === name
}

/** Why the source's age matters to this upgrade, if it does. */
function bearingOn({ facts, to, mayWrite }: BinaryUpgrade, source: SourceStatus): string | null {
  if (comesFrom(facts, source)) return 'This stack may have changed since.'
  if (facts.producers.some(({ producer, method }) => comesFrom(producer, source) && failureOnHardestState(to, method)))
    return 'A state that this stack reads may have changed since.'
  if (lockedOut(facts.stored, mayWrite).length === 0) return null
  if (!source.readAt) return 'It may contain a reader that the upgrade would break.'
  return facts.readers.some(({ reader }) => reader.facts && comesFrom(reader.facts, source))
    ? 'A reader of this stack may have changed since.'
    : null
}

export const staleSource: BinaryRule = {
  id: 'stale-source',
  title: 'A source is out of date',
  findsGaps: true,
  check: (upgrade) =>
    upgrade.view.staleSources.flatMap((source): FindingDraft[] => {
      const bearing = bearingOn(upgrade, source)
      if (!bearing) return []
      const age = source.readAt ? `was last read on ${source.readAt.slice(0, 10)}` : 'has never been read'
      return [
        {
          severity: 'gap',
          isAboutState: source.kind === 'bucket',
          message: `\`${source.name}\` ${age}. ${bearing}`,
          remedy: source.error ? `Fix this error and scan again: ${source.error}` : 'Scan again.',
        },
      ]
    }),
}
