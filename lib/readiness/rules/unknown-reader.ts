import { cached } from '@/lib/common/collections'
import { describeReleases, type ReadMethod, type StateTraits } from '@/lib/terraform/compatibility/state-reads'
import type { Release } from '@/lib/terraform/version'
import type { Reader } from '../profile'
import type { Draft } from '../rule'
import { failureOf } from '../traits'
import { capitalised, nameOf, readEvidence } from './read-findings'
import type { BinaryRule } from './rule'

const failingByCandidates = new WeakMap<readonly Release[], Map<StateTraits, Partial<Record<ReadMethod, string>>>>()

/** Those of the releases that would fail the read, as ranges; '' if none would. */
export function failingAmong(possible: readonly Release[], state: StateTraits, method: ReadMethod): string {
  if (!possible.some((release) => failureOf(release, state, method))) return ''
  const known = cached(
    cached(failingByCandidates, possible, () => new Map()),
    state,
    () => ({}),
  )
  return (known[method] ??=
    describeReleases((release) => possible.includes(release) && !!failureOf(release, state, method)).join(', ') ||
    'its last known version')
}

function doubtAbout({ profile, versions: { basis, possible } }: Reader): { doubt: string; remedy: string } {
  if (!profile)
    return { doubt: 'has no known version', remedy: 'Ask for their version, and add it to the partner in tfleet.yaml.' }
  if (profile.versions.isPinUnread)
    return { doubt: 'has a pin that could not be read', remedy: 'Fix the file that pins that stack.' }
  if (basis === 'pin')
    return {
      doubt: profile.stack.code?.pinConflicts.length
        ? 'has pins that conflict'
        : 'has a state that is newer than its pin',
      remedy: 'Make sure that only one version runs that stack, and pin that one.',
    }
  return {
    doubt: basis ? `is not pinned, so it may run anything from ${possible[0]?.version}` : 'has no known version',
    remedy: 'Pin that stack, or attest its version in tfleet.yaml.',
  }
}

export const unknownReader: BinaryRule = {
  id: 'unknown-reader',
  title: 'A reader’s version is not known',
  findsGaps: true,
  check: ({ view, profile, mayWrite }) =>
    profile.readers.flatMap((read): Draft[] => {
      const { reader, method } = read
      const { assumed, possible } = reader.versions
      // A failure at the version that it is taken to run is another rule's finding.
      if (assumed && failureOf(assumed, mayWrite, method)) return []
      const failing = failingAmong(possible, mayWrite, method)
      if (!failing) return []
      const { doubt, remedy } = doubtAbout(reader)
      return [
        {
          severity: 'gap',
          message: `${capitalised(nameOf(reader))} reads this stack’s state and ${doubt}. These would fail after the move: ${failing}.`,
          remedy,
          related: [reader.id],
          evidence: readEvidence(view, read),
        },
      ]
    }),
}
