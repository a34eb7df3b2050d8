import { cached } from '@/lib/common/collections'
import { KNOWN_RELEASES, newestKnown } from '@/lib/terraform/compatibility/releases'
import {
  describeReleases,
  readFailure,
  type ReadMethod,
  type ReadRule,
  smallestReader,
  type StateDescription,
  stateWrittenWith,
  type Trigger,
  TRIGGERS,
} from '@/lib/terraform/compatibility/state-reads'
import { compareVersions, type Release } from '@/lib/terraform/version'

declare const isInterned: unique symbol

/** Interned, so that equal ones are the same object and can key a cache. */
export type StateFeatures = StateDescription & { readonly [isInterned]: true }

// A fleet has thousands of reads but few distinct versions and kinds of state, so every answer here is kept.
const interned = new Map<string, StateFeatures>()
const written = new Map<Release, Map<string, StateFeatures>>()
const failures = {
  'remote-state': new Map<StateFeatures, Map<Release, ReadRule | null>>(),
  output: new Map<StateFeatures, Map<Release, ReadRule | null>>(),
  own: new Map<StateFeatures, Map<Release, ReadRule | null>>(),
}
const fixes = new Map<StateFeatures, Map<string, Release | null>>()
const lockouts = new Map<StateFeatures | null, Map<StateFeatures, string[]>>()
const merges = new Map<StateFeatures, Map<StateFeatures, StateFeatures>>()

export function internStateFeatures({ format, writtenBy, triggers }: StateDescription): StateFeatures {
  const ordered = TRIGGERS.filter((trigger) => triggers.includes(trigger))
  const description: StateDescription = { format, writtenBy, triggers: ordered }
  return cached(interned, `${format} ${writtenBy} ${ordered.join()}`, () => description as StateFeatures)
}

export function stateWrittenBy(writer: Release, triggers: readonly Trigger[]): StateFeatures {
  return cached(
    cached(written, writer, () => new Map()),
    triggers.join(),
    () => internStateFeatures(stateWrittenWith(writer, triggers)),
  )
}

/** The worst of both, for a state that may or may not have been rewritten. */
export function eitherOf(a: StateFeatures, b: StateFeatures): StateFeatures {
  return cached(
    cached(merges, a, () => new Map()),
    b,
    () =>
      internStateFeatures({
        format: a.format === 4 ? 4 : b.format,
        writtenBy: compareVersions(a.writtenBy ?? '0', b.writtenBy ?? '0') > 0 ? a.writtenBy : b.writtenBy,
        triggers: [...a.triggers, ...b.triggers],
      }),
  )
}

export function failureOf(reader: Release, state: StateFeatures, method: ReadMethod): ReadRule | null {
  return cached(
    cached(failures[method], state, () => new Map()),
    reader,
    () => readFailure(reader, state, method),
  )
}

/** The smallest upgrade after which the reader can read the state. */
function smallestFix(reader: Release, state: StateFeatures, method: ReadMethod): Release | null {
  return cached(
    cached(fixes, state, () => new Map()),
    `${reader.tool} ${reader.version} ${method}`,
    () => smallestReader(reader, state, method),
  )
}

/** How one release fails on one state. */
export interface ReadFailure {
  rule: ReadRule
  release: Release
  state: StateFeatures
  /** The smallest upgrade after which the reader can read the state. */
  fix: Release | null
}

export function failureWithFix(release: Release, state: StateFeatures, method: ReadMethod): ReadFailure | null {
  const rule = failureOf(release, state, method)
  return rule && { rule, release, state, fix: smallestFix(release, state, method) }
}

/** How each release fails that can read `before` and not `after`. */
export function newFailures(before: StateFeatures | null, after: StateFeatures): ReadFailure[] {
  return EVERY_RELEASE.filter((reader) => !(before && failureOf(reader, before, 'remote-state'))).flatMap(
    (reader) => failureWithFix(reader, after, 'remote-state') ?? [],
  )
}

/** The releases that can read `before` and not `after`, as ranges. */
export function lockedOut(before: StateFeatures | null, after: StateFeatures): string[] {
  return cached(
    cached(lockouts, before, () => new Map()),
    after,
    () =>
      describeReleases(
        (reader) =>
          !(before && failureOf(reader, before, 'remote-state')) && failureOf(reader, after, 'remote-state') !== null,
      ),
  )
}

export function ableToRead(state: StateFeatures): string[] {
  return describeReleases((reader) => !failureOf(reader, state, 'remote-state'))
}

/** The unencrypted state that the fewest releases can read. */
export const HARDEST = stateWrittenBy(newestKnown('terraform'), ['check', 'var', 'ephemeral'])

export const ENCRYPTED = internStateFeatures({ format: 4, writtenBy: null, triggers: ['encrypted'] })

/** How the release could fail on an unencrypted state of which nothing is known. */
export function failureOnHardestState(reader: Release, method: ReadMethod): ReadRule | null {
  return failureOf(reader, HARDEST, method)
}

export const EVERY_RELEASE: readonly Release[] = [...KNOWN_RELEASES.terraform, ...KNOWN_RELEASES.opentofu]

const failingByCandidates = new WeakMap<readonly Release[], Map<StateFeatures, Partial<Record<ReadMethod, string>>>>()

/** Those of the releases that would fail the read, as ranges; '' if none would. */
export function failingAmong(possible: readonly Release[], state: StateFeatures, method: ReadMethod): string {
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
