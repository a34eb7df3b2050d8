import type { FleetView } from '@/lib/analysis/fleet-view'
import type { Profile, Read, Reader } from '@/lib/analysis/stack-facts'
import { eitherOf, failureOf, type StateTraits } from '@/lib/analysis/state-features'
import { hasReached } from '@/lib/analysis/versions'
import { holdOn } from '@/lib/planner/holds'
import { READ_RULES, type ReadMethod, type Trigger } from '@/lib/terraform/compatibility/state-reads'
import { compareVersions, formatRelease, type Release } from '@/lib/terraform/version'
import type { StackAssessment } from '../../judge'
import type { Assessment } from '../../target'
import { availableReleases, PATCHES, routeOf, standingOf, type Stop } from './route'

/** Where a mover stands at one point of a plan. */
export interface Position {
  at: Release
  /** A pin that has never run the stack. Until the stack's first step, either release may be the one that reads. */
  pinnedAhead: Release | null
  /** Null for a partner, and for a state of which nothing is known. */
  traits: StateTraits | null
  /** The stops still ahead. */
  route: readonly Stop[]
}

/** A stack or a partner, as the planner sees it. */
export interface Mover {
  reader: Reader
  start: Position
  /** The releases that it may take just to let a producer go, oldest first. */
  hops: readonly Release[]
  /** What the module tags that the plan has it adopt will add to its code. */
  adopts: readonly Trigger[]
  /** Why it cannot move at all. */
  frozenBecause: string | null
  /** Only the reads that could fail on the way. */
  readers: Tie[]
  producers: Tie[]
}

export interface Tie {
  reader: Mover
  producer: Mover
  method: ReadMethod
}

export interface Cast {
  movers: Mover[]
  /** Stacks that are not done and cannot take part, with the cause. */
  unplanned: Map<string, string>
}

/** What a state may hold after a move. An apply with no changes leaves it as it was, so the old counts too. */
export function traitsAfter({ reader, adopts }: Mover, before: StateTraits | null, to: Release): StateTraits | null {
  const written = reader.profile?.mayWrite(to, adopts) ?? null
  return before && written ? eitherOf(before, written) : written
}

export function castMovers({ view, target, stacks }: Assessment, adopted: ReadonlyMap<string, Trigger[]>): Cast {
  const unplanned = new Map<string, string>()
  const byReader = new Map<Reader, Mover>()
  const add = (reader: Reader, start: Position, hops: readonly Release[], frozenBecause: string | null): void => {
    const adopts = adopted.get(reader.id) ?? []
    byReader.set(reader, { reader, start, hops, adopts, frozenBecause, readers: [], producers: [] })
  }

  for (const assessed of stacks) {
    const { profile, destination } = assessed
    const { assumed } = profile.versions
    const route = hasWorkLeft(assessed) ? routeOrObstacle(view, assessed) : []
    if (typeof route === 'string') unplanned.set(profile.id, route)
    if (typeof route === 'string' || route.length === 0) {
      // A stack that cannot be moved still binds its readers, with what its state holds or is about to.
      const start = { at: assumed ?? destination, pinnedAhead: null, traits: pendingTraits(profile), route: [] }
      add(profile, start, [], typeof route === 'string' ? route : `it has reached ${target.text}`)
      continue
    }
    const at = standingOf(profile) ?? destination
    // What a pin bumped too early would write does not count yet: the plan is there to hold that apply back.
    const start = { at, pinnedAhead: at === assumed ? null : assumed, traits: profile.stored, route }
    add(profile, start, profile.producers.length > 0 ? hopsOf(view, profile, at, destination) : [], null)
  }
  for (const partner of view.partners) {
    const at = partner.versions.assumed
    if (at) add(partner, { at, pinnedAhead: null, traits: null, route: [] }, PATCHES, null)
  }
  for (const { profile } of stacks) for (const read of profile.readers) tie(byReader, read)
  return { movers: [...byReader.values()], unplanned }
}

/** Its state, together with what the next apply of its code and pin may write. */
function pendingTraits(profile: Profile): StateTraits | null {
  const { assumed } = profile.versions
  const written = assumed && profile.writes(assumed)
  return profile.stored && written ? eitherOf(profile.stored, written) : (written ?? profile.stored)
}

/** A stack that has arrived, and is blocked only by a read that is already broken, has nothing to do itself. */
function hasWorkLeft({ profile, destination, verdict, findings }: StackAssessment): boolean {
  if (verdict === 'done') return false
  if (!hasReached(profile.versions.release, destination) || !profile.versions.confirmed) return true
  return findings.some(({ rule, severity }) => severity === 'blocker' && rule !== 'broken-read')
}

function routeOrObstacle(view: FleetView, assessed: StackAssessment): Stop[] | string {
  const { profile, destination } = assessed
  if (profile.isRetired) return 'it is retired in tfleet.yaml'
  return holdOn(view, profile) ?? deadEnd(view, assessed) ?? routeOf(profile, destination, view.policy)
}

/** What no order and no change of its own code can mend. */
function deadEnd(view: FleetView, { profile, destination, findings }: StackAssessment): string | null {
  const ownState = findings.find(({ rule, severity }) => rule === 'own-state' && severity === 'blocker')
  if (ownState) return `${ownState.message} ${ownState.remedy}`
  for (const read of profile.producers) {
    const traits = pendingTraits(read.producer)
    const rule = traits && failureOf(destination, traits, read.method)
    if (rule && !read.readerWaiver)
      return `${formatRelease(destination)} cannot read the state of \`${read.producer.name}\`, which has ${READ_RULES[rule].cause}`
  }
  return null
}

function hopsOf({ policy }: FleetView, { stored }: Profile, at: Release, destination: Release): Release[] {
  return availableReleases(policy).filter(
    (hop) =>
      hop.tool === at.tool &&
      compareVersions(hop.version, at.version) > 0 &&
      (hop.tool !== destination.tool || compareVersions(hop.version, destination.version) < 0) &&
      !(stored && failureOf(hop, stored, 'own')),
  )
}

function tie(byReader: Map<Reader, Mover>, read: Read): void {
  const [reader, producer] = [byReader.get(read.reader), byReader.get(read.producer)]
  // A reader of unknown version orders nothing. It is a gap on the producer's steps.
  if (!reader || !producer || !read.reader.versions.assumed) return
  if (read.producerWaiver || (producer.frozenBecause && read.readerWaiver)) return
  const worst = releasesOf(producer).reduce(
    (traits, release) => traitsAfter(producer, traits, release),
    producer.start.traits,
  )
  const { at, pinnedAhead } = reader.start
  const mayRun = [at, pinnedAhead ?? at, ...releasesOf(reader)]
  if (!worst || !mayRun.some((release) => failureOf(release, worst, read.method))) return
  const tied = { reader, producer, method: read.method }
  reader.producers.push(tied)
  producer.readers.push(tied)
}

/** Every release that the mover could go to. */
export function releasesOf({ hops, start }: Mover): Release[] {
  return [...hops, ...start.route.map(({ release }) => release)]
}
