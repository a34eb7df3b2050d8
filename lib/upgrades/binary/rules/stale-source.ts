import type { Profile } from '@/lib/analysis/stack-facts'
import { hazardOf, lockedOut } from '@/lib/analysis/state-features'
import type { SourceStatus } from '@/lib/fleet/model'
import type { Draft } from '../../rule'
import type { BinaryRule, Move } from '../upgrade'

function comesFrom({ stack }: Profile, { kind, name }: SourceStatus): boolean {
  return kind === 'repo' ? stack.code?.repo === name : stack.state?.source === name
}

/** Why the source's age matters to this move, if it does. */
function bearingOn({ profile, to, mayWrite }: Move, source: SourceStatus): string | null {
  if (comesFrom(profile, source)) return 'This stack may have changed since.'
  if (profile.producers.some(({ producer, method }) => comesFrom(producer, source) && hazardOf(to, method)))
    return 'A state that this stack reads may have changed since.'
  if (lockedOut(profile.stored, mayWrite).length === 0) return null
  if (!source.readAt) return 'It may hold a reader that the move would break.'
  return profile.readers.some(({ reader }) => reader.profile && comesFrom(reader.profile, source))
    ? 'A reader of this stack may have changed since.'
    : null
}

export const staleSource: BinaryRule = {
  id: 'stale-source',
  title: 'A source is out of date',
  findsGaps: true,
  check: (move) =>
    move.view.staleSources.flatMap((source): Draft[] => {
      const bearing = bearingOn(move, source)
      if (!bearing) return []
      const age = source.readAt ? `was last read on ${source.readAt.slice(0, 10)}` : 'has never been read'
      return [
        {
          severity: 'gap',
          message: `\`${source.name}\` ${age}. ${bearing}`,
          remedy: source.error ? `Mend this and scan again: ${source.error}` : 'Scan again.',
        },
      ]
    }),
}
