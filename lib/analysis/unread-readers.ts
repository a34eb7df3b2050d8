import { cached, groupBy, required, unique } from '@/lib/common/collections'
import { GlobIndex } from '@/lib/config/glob-index'
import type { Waiver } from '@/lib/config/policy'
import type { Fleet, Problem } from '@/lib/fleet/model'
import type { Release } from '@/lib/terraform/version'
import type { StackFacts } from './stack-facts'
import { EVERY_RELEASE, failureOf, type StateFeatures } from './state-features'

/** A stack, or a folder that may be one, whose reads are not all known. It could read any state. */
export interface UnreadReader {
  name: string
  /** Null for a folder that gave no stack. */
  facts: StackFacts | null
}

/** Keeps the unread readers by the releases that they may run, of which a fleet has few distinct lists. */
export class UnreadReaders {
  /** Why each folder gave no stack. Those that tfleet.yaml waives are left out. */
  readonly folders: Problem[]
  private readonly byReleases: { possible: readonly Release[]; readers: UnreadReader[] }[]
  private readonly lockouts = new Map<StateFeatures, Map<StateFeatures, UnreadReader[]>>()

  constructor({ problems }: Fleet, stackFacts: readonly StackFacts[], waivers: readonly Waiver[]) {
    const waived = GlobIndex.of(waivers.flatMap(({ rule, stacks }) => (rule === 'unreadable-code' ? stacks : [])))
    this.folders = problems.filter(
      (problem) => problem.kind === 'unreadable-code' && problem.stacks.length === 0 && !isWithin(waived, problem),
    )
    const stacks = stackFacts.filter((facts) => facts.gapsThatHideReads().length > 0)
    // The list of a pinned stack is its own, and that of an unpinned one is shared.
    const keyOf = ({ versions: { possible } }: StackFacts): unknown => (possible.length === 1 ? possible[0] : possible)
    this.byReleases = [...groupBy(stacks, keyOf).values()].map((alike) => ({
      possible: required(alike[0]).versions.possible,
      readers: alike.map((facts) => ({ name: facts.name, facts })),
    }))
    const names = unique(this.folders.map(({ subject }) => subject))
    this.byReleases.push({ possible: EVERY_RELEASE, readers: names.map((name) => ({ name, facts: null })) })
  }

  /** Those that may run a release which can read the first state and not the second. */
  lockedOut(before: StateFeatures, after: StateFeatures): UnreadReader[] {
    return cached(
      cached(this.lockouts, before, () => new Map()),
      after,
      () =>
        this.thatMayRun(
          (release) => !failureOf(release, before, 'remote-state') && !!failureOf(release, after, 'remote-state'),
        ),
    )
  }

  all(): UnreadReader[] {
    return this.thatMayRun(() => true)
  }

  thatMayFailOn(states: readonly StateFeatures[]): UnreadReader[] {
    return this.thatMayRun((release) => states.some((state) => failureOf(release, state, 'remote-state')))
  }

  private thatMayRun(test: (release: Release) => boolean): UnreadReader[] {
    return this.byReleases.flatMap(({ possible, readers }) =>
      readers.length > 0 && possible.some(test) ? readers : [],
    )
  }
}

function isWithin(globs: GlobIndex<string>, { evidence }: Problem): boolean {
  return evidence?.kind === 'file' && globs.matching([evidence.file, `${evidence.repo}/${evidence.file}`]).length > 0
}
