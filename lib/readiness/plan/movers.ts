import { stronglyConnected } from '@/lib/common/components'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { latestPatches } from '@/lib/terraform/compatibility/releases'
import { READ_RULES, type ReadMethod, type StateTraits } from '@/lib/terraform/compatibility/state-reads'
import { compareVersions, formatRelease, type Release } from '@/lib/terraform/version'
import type { Assessment, StackAssessment } from '../assess'
import type { FleetView } from '../fleet-view'
import type { Profile, Read, Reader } from '../profile'
import { rulesThatOrder } from '../rules'
import { isSelected } from '../selection'
import { eitherOf, failureOf } from '../traits'
import { hasReached } from '../versions'
import { waiverFor } from '../waivers'
import { availableReleases, routeOf, type Stop } from './route'

/** A stack or a partner, as the planner sees it. */
export interface Mover {
  reader: Reader
  start: Release
  /** Null for a partner, and for a state of which nothing is known. */
  startTraits: StateTraits | null
  route: readonly Stop[]
  /** The releases that it may take just to let a producer go. */
  hops: readonly Release[]
  /** Why it cannot move at all. */
  frozenBecause: string | null
  /** Only the reads that could fail on the way. */
  readers: Tie[]
  producers: Tie[]
  isInCycle: boolean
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
export function traitsAfter(
  { reader: { profile } }: Mover,
  before: StateTraits | null,
  to: Release,
): StateTraits | null {
  const written = profile?.mayWrite(to) ?? null
  return before && written ? eitherOf(before, written) : written
}

export function castMovers({ view, stacks }: Assessment): Cast {
  const unplanned = new Map<string, string>()
  const byReader = new Map<Reader, Mover>()
  const available = availableReleases(view.policy)
  const add = (
    reader: Reader,
    start: Release,
    rest: Pick<Mover, 'startTraits' | 'route' | 'hops' | 'frozenBecause'>,
  ): void => void byReader.set(reader, { reader, start, ...rest, readers: [], producers: [], isInCycle: false })

  for (const assessed of stacks) {
    const { profile, destination } = assessed
    const route = hasWorkLeft(assessed) ? routeOf(profile, destination, view.policy) : []
    const obstacle =
      typeof route === 'string'
        ? route
        : route.length > 0
          ? (holdOn(view, profile) ?? deadEnd(view, assessed, route))
          : null
    if (obstacle) unplanned.set(profile.id, obstacle)
    const start = profile.versions.assumed
    const stops = obstacle || typeof route === 'string' ? [] : route
    const frozenBecause = obstacle ?? (stops.length === 0 ? 'it has reached the target' : null)
    // What a pin bumped too early would write does not count yet: the plan is there to hold that apply back.
    const startTraits = stops.length > 0 ? profile.stored : pendingTraits(profile)
    // A stack of unknown version cannot be moved, but what its state holds still binds its readers.
    add(profile, start ?? destination, { startTraits, route: stops, hops: available, frozenBecause })
  }
  for (const partner of view.partners) {
    const { assumed } = partner.versions
    const hops = [...latestPatches('terraform'), ...latestPatches('opentofu')]
    if (assumed) add(partner, assumed, { startTraits: null, route: [], hops, frozenBecause: null })
  }

  for (const { profile } of stacks) for (const read of profile.readers) tie(view, byReader, read)
  const movers = [...byReader.values()]
  const tied = movers.filter(({ readers }) => readers.length > 0)
  for (const component of stronglyConnected(tied, ({ readers }) => readers.map(({ reader }) => reader))) {
    for (const mover of component) mover.isInCycle = component.length > 1
  }
  return { movers, unplanned }
}

function pendingTraits(profile: Profile): StateTraits | null {
  const {
    stored,
    versions: { assumed },
  } = profile
  return assumed ? eitherOf(stored ?? profile.writes(assumed), profile.writes(assumed)) : stored
}

/** A stack that has arrived, and is blocked only by a read that is already broken, has nothing to do itself. */
function hasWorkLeft({ profile, destination, verdict, findings }: StackAssessment): boolean {
  if (verdict === 'done') return false
  if (!hasReached(profile.versions.release, destination) || !profile.versions.confirmed) return true
  return findings.some(({ rule, severity }) => severity === 'blocker' && rule !== 'broken-read')
}

function holdOn({ policy, today }: FleetView, { stack }: Profile): string | null {
  const hold = policy.plan.holds.find(({ stacks, until }) => (!until || until >= today) && isSelected(stacks, stack))
  return hold ? `it is on hold${hold.until ? ` until ${hold.until}` : ''}: ${hold.reason}` : null
}

/** What no order and no change of its own code can mend. */
function deadEnd(view: FleetView, { profile, findings }: StackAssessment, route: Stop[]): string | null {
  const ownState = findings.find(({ rule, severity }) => rule === 'own-state' && severity === 'blocker')
  if (ownState) return ownState.message.replace(/\.$/, '')
  for (const { release } of route) {
    if (
      profile.stored &&
      holds('refusesNewerState', release) &&
      compareVersions(profile.stored.stamp ?? '0', release.version) > 0
    ) {
      return `it must stop at ${formatRelease(release)}, which refuses its state, written by ${profile.stored.stamp}`
    }
    for (const read of profile.producers) {
      const traits = pendingTraits(read.producer)
      const rule = traits && !isWaived(view, read) && failureOf(release, traits, read.method)
      if (rule)
        return `${formatRelease(release)} cannot read the state of \`${read.producer.name}\`, which has ${READ_RULES[rule].cause}`
    }
  }
  return null
}

export function isWaived(view: FleetView, { reader, producer }: Read): boolean {
  if (view.policy.waivers.length === 0) return false
  return [...rulesThatOrder].some(
    (rule) =>
      waiverFor(view, producer, rule, [reader.id]) ??
      (reader.profile && waiverFor(view, reader.profile, rule, [producer.id])),
  )
}

function tie(view: FleetView, byReader: Map<Reader, Mover>, read: Read): void {
  const [reader, producer] = [byReader.get(read.reader), byReader.get(read.producer)]
  // A reader of unknown version orders nothing. It is a gap on the producer's steps.
  if (!reader || !producer || !read.reader.versions.assumed || isWaived(view, read)) return
  const finalTraits = producer.route.reduce(
    (traits, { release }) => traitsAfter(producer, traits, release),
    producer.startTraits,
  )
  const last = reader.route.at(-1)?.release ?? reader.start
  const hops = reader.hops.filter(
    ({ version }) => compareVersions(version, reader.start.version) > 0 && compareVersions(version, last.version) < 0,
  )
  const releases = [reader.start, ...reader.route.map(({ release }) => release), ...hops]
  if (!finalTraits || !releases.some((release) => failureOf(release, finalTraits, read.method))) return
  const tied = { reader, producer, method: read.method }
  reader.producers.push(tied)
  producer.readers.push(tied)
}
