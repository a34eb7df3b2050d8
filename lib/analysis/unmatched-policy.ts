import { listOf } from '@/lib/common/text'
import { GlobIndex } from '@/lib/config/glob-index'
import type { FleetView } from './fleet-view'
import { selecting, selectingState } from './selection'

export interface UnmatchedEntry {
  message: string
  /** It is a hold or a partner's read, so a typing error in it removes a safeguard. */
  isSafeguard: boolean
}

/** One for each setting of tfleet.yaml with an entry that matches nothing. */
export function unmatchedEntries({ policy, fleet: { stacks }, stackFacts, today }: FleetView): UnmatchedEntry[] {
  const { plan, attestations, environments, partners } = policy
  const unmatched = (globs: string[], select: typeof selecting): string[] => {
    if (globs.length === 0) return []
    const index = GlobIndex.of(globs)
    const matched = new Set(stacks.flatMap((stack) => select(index, stack)))
    return globs.filter((glob) => !matched.has(glob))
  }
  const noStack = (globs: string[]): string[] => unmatched(globs, selecting)
  const noState = (globs: string[]): string[] => unmatched(globs, selectingState)
  const unread = new Set(noState(partners.flatMap(({ reads }) => reads)))
  const noEnvironment = (names: string[]): string[] =>
    names.filter((name) => !stackFacts.some(({ environment }) => environment === name))
  const holds = plan.holds.filter(({ until }) => !until || until >= today)

  return [
    ...partners.flatMap(({ name, reads }) =>
      entryFor(
        `the reads of the partner \`${name}\``,
        reads.filter((glob) => unread.has(glob)),
        true,
      ),
    ),
    ...entryFor('`unknown_readers`', noState(policy.unknown_readers)),
    ...entryFor('`attestations`', noStack(attestations.flatMap((attestation) => attestation.stacks))),
    ...entryFor('`environments`', noStack(Object.values(environments).flat())),
    ...entryFor('`plan.holds`', noStack(holds.flatMap((hold) => hold.stacks)), true),
    ...entryFor('`plan.scope`', noStack(plan.scope ?? [])),
    ...entryFor('`plan.environment_order`', noEnvironment(plan.environment_order)),
  ]
}

/** The holds and partners' reads that match nothing. A source that failed may hold what they name, so none is given then. */
export function mistypedSafeguards(view: FleetView): string[] {
  if (view.fleet.sources.some(({ kind, error }) => kind !== 'modules' && error)) return []
  return unmatchedEntries(view).flatMap(({ message, isSafeguard }) => (isSafeguard ? message : []))
}

function entryFor(setting: string, unmatched: string[], isSafeguard = false): UnmatchedEntry[] {
  if (unmatched.length === 0) return []
  const entries = listOf(unmatched.map((entry) => `\`${entry}\``))
  return [{ message: `Nothing that was scanned matches ${entries}, under ${setting} in tfleet.yaml.`, isSafeguard }]
}
