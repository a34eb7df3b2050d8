import { cached } from '@/lib/common/collections'
import { describeReleases, type ReadMethod, type StateTraits } from '@/lib/terraform/compatibility/state-reads'
import type { Release } from '@/lib/terraform/version'
import { failureOf } from '../traits'
import { capitalised, nameOf, readEvidence } from './read-findings'
import type { Draft, Rule } from './rule'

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

export const unknownReader: Rule = {
  id: 'unknown-reader',
  title: 'A reader’s version is not known',
  check: ({ view, profile, mayWrite }) =>
    profile.readers.flatMap((read): Draft[] => {
      const { reader, method } = read
      const { assumed, possible, basis } = reader.versions
      // A failure at the version that it is taken to run is another rule's finding.
      if (assumed && failureOf(assumed, mayWrite, method)) return []
      const failing = failingAmong(possible, mayWrite, method)
      if (!failing) return []
      const doubt =
        basis === 'pin'
          ? 'has pins that conflict'
          : assumed
            ? `is not pinned, so it may run anything from ${assumed.version}`
            : 'has no known version'
      return [
        {
          severity: 'gap',
          message: `${capitalised(nameOf(reader))} reads this stack’s state and ${doubt}. These would fail after the move: ${failing}.`,
          remedy: reader.profile
            ? 'Pin that stack, or attest its version in tfleet.yaml.'
            : 'Ask for their version, and add it to the partner in tfleet.yaml.',
          related: [reader.id],
          evidence: readEvidence(view, read),
        },
      ]
    }),
}
