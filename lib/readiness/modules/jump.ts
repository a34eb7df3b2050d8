import { cached, required } from '@/lib/common/collections'
import { listOf, plural } from '@/lib/common/text'
import type { ModuleUse } from '@/lib/fleet/code-view'
import type { SuggestedMove } from '@/lib/moves/suggest'
import type { InstanceResult, MoveError, Outcome } from '@/lib/moves/types'
import type { StateResource } from '@/lib/terraform/state/summary'
import { formatRelease, type Release } from '@/lib/terraform/version'
import type { FleetView } from '../fleet-view'
import type { Profile } from '../profile'
import { breakingFor, type InterfaceChange, interfaceChanges } from './breaking'
import { callerOf } from './caller'
import type { TagOption } from './module-index'
import { doubtsAbout, readersLockedOut } from './new-hazards'
import { isBehind, isReplayCertain, type Losses, resourcesAfter } from './replays'
import { replayStop, stopsOnTheWay, type Subject, type TagStop } from './stops'

export const UNSEEN_REPLACEMENTS = 'Replacements caused by changed arguments cannot be seen, so read the plan.'

/** What moving one module of one stack to another tag does, when `using` plans it. */
export interface Jump {
  from: string | null
  to: string
  using: Release
  /** The two tags differ in nothing but comments, layout and `terraform` blocks. */
  hasSameCode: boolean
  breaking: InterfaceChange[]
  /** The names of the readers that could not parse the stack's state with the new tag's checks in it. */
  readersLockedOut: string[]
  /** Sentences on what could not be compared. */
  doubts: string[]
  /** False when the stack's state or some of its code is missing. An empty list below then proves nothing. */
  wasReplayed: boolean
  /** State addresses. What today's code would do anyway is left out. */
  destroyed: string[]
  forgotten: string[]
  atRisk: string[]
  unknown: string[]
  moved: number
  errors: MoveError[]
  suggestions: SuggestedMove[]
  /** Tags to apply first, in order, to lose less. `stops` gives the binary for each. */
  via: string[]
  stops: TagStop[]
  /** How many of the objects are destroyed or at risk even with the stops. */
  lostDespiteStops: number
}

/** Where a stack stands when it jumps. */
export interface Origin {
  /** The tags that it has applied since today. */
  applied: TagStop[]
  /** The binary that it is leaving, if stops may be applied with that one. */
  binary: Release | null
}

const jumps = new WeakMap<ModuleUse, Map<string, Jump>>()

export function jumpOf(
  view: FleetView,
  profile: Profile,
  use: ModuleUse,
  option: TagOption,
  using: Release,
  origin: Origin = { applied: [], binary: binaryToApplyWith(view, profile, profile.versions.assumed) },
): Jump {
  const path = [...origin.applied, { tag: option.name, using }].map(
    (stop) => `${stop.tag} ${formatRelease(stop.using)}`,
  )
  return cached(
    cached(jumps, use, () => new Map()),
    `${origin.binary && formatRelease(origin.binary)} ${path.join(' ')}`,
    () => judgeJump({ view, profile, code: required(profile.codeFor(using.tool)), use }, option, using, origin),
  )
}

/** The binary, unless any apply with it would strand objects: a bump elsewhere in the stack may be waiting. */
export function binaryToApplyWith(view: FleetView, profile: Profile, binary: Release | null): Release | null {
  return binary && !view.replays.ofCurrentCode(profile, binary)?.atRisk.length ? binary : null
}

function judgeJump(subject: Subject, option: TagOption, using: Release, { applied, binary }: Origin): Jump {
  const { view, profile, code, use } = subject
  const { repo, subdir, tag: today, ref } = use.link
  const last = applied.at(-1)?.tag
  const lastTree = last === undefined ? null : view.modules.optionAt(repo, subdir, last, code.tool)?.tree
  const [before, after] = [lastTree ? code.effective(use, lastTree) : use.tree, code.effective(use, option.tree)]
  const hasSameCode = view.modules.hasSameCode(use, last ?? today, option.name)

  const resources = resourcesAfterStops(subject, applied)
  const to = { tag: option.name, using }
  const losses = replayStop(subject, to, resources)
  const unchanged =
    last === undefined
      ? view.replays.of(profile, using, { use, option: null })
      : replayStop(subject, { tag: last, using }, resources)
  // Behind changed code, a count that was not known may be another one now, equally unknown.
  const mayDiffer = ({ outcome, finalAddress }: InstanceResult): boolean =>
    outcome === 'unknown' && !hasSameCode && isBehind(code, use, finalAddress)
  const fates = newFates(losses, unchanged, mayDiffer)
  const having = (wanted: Outcome): string[] =>
    fates.filter(({ outcome }) => outcome === wanted).map(({ address }) => address)
  const [destroyed, atRisk] = [having('destroyed'), losses?.atRisk ?? []]

  const lost = new Set([...destroyed, ...atRisk]).size
  const first = view.modules.optionsFor(use, code.tool, last ?? today).start
  const earlier = binary?.tool === using.tool ? binary : null
  const way = lost > 0 ? stopsOnTheWay(subject, { first, to, earlier, resources }) : { stops: [], lost }
  const lostAnyway = (losses?.destroyed.length ?? 0) - destroyed.length
  return {
    from: last ?? today ?? ref,
    to: option.name,
    using,
    hasSameCode,
    breaking: before ? breakingFor(callerOf(view, profile, code, use), interfaceChanges(before, after)) : [],
    readersLockedOut: readersLockedOut(profile, after, using),
    doubts: hasSameCode ? [] : doubtsAbout(before, after),
    wasReplayed: hasSameCode || (losses !== null && isReplayCertain(profile)),
    destroyed,
    forgotten: having('forgotten'),
    atRisk,
    unknown: having('unknown'),
    moved: fates.filter(({ outcome, address, finalAddress }) => outcome !== 'destroyed' && address !== finalAddress)
      .length,
    errors: losses?.errors ?? [],
    suggestions: destroyed.length > 0 ? (losses?.suggestions ?? []) : [],
    via: way.stops.map(({ tag }) => tag),
    stops: way.stops,
    lostDespiteStops: way.stops.length > 0 ? Math.max(0, way.lost - lostAnyway) : lost,
  }
}

function resourcesAfterStops(subject: Subject, stops: TagStop[]): readonly StateResource[] | undefined {
  let resources: readonly StateResource[] | undefined = subject.profile.stack.state?.summary?.resources
  for (const stop of stops) {
    const losses = replayStop(subject, stop, resources)
    resources = losses?.errors.length === 0 ? resourcesAfter(losses) : undefined
  }
  return resources
}

/**
 * The results that differ from those without the jump. The reason counts: an object that today's `count` seems
 * to drop may be kept by a value given in CI, and that does not save it from a rename.
 */
function newFates(
  losses: Losses | null,
  unchanged: Losses | null,
  mayDiffer: (instance: InstanceResult) => boolean,
): InstanceResult[] {
  const before = new Map(unchanged?.instances.map((instance) => [instance.address, instance]))
  return (losses?.instances ?? []).filter((instance) => {
    const { outcome, finalAddress, reason } = before.get(instance.address) ?? {}
    const isSame = outcome === instance.outcome && finalAddress === instance.finalAddress && reason === instance.reason
    return !isSame || mayDiffer(instance)
  })
}

export function loses({ destroyed, atRisk, errors }: Jump): boolean {
  return destroyed.length + atRisk.length + errors.length > 0
}

/** It may cost more than it shows. */
export function isUnsure({ wasReplayed, unknown, doubts }: Jump): boolean {
  return !wasReplayed || unknown.length + doubts.length > 0
}

/** Nothing is known against it, and nothing that could be is unknown. */
export function isClean(jump: Jump): boolean {
  return warningsOf(jump).length === 0
}

/** The jump's cost in sentences, the worst first. */
export function warningsOf(jump: Jump): string[] {
  const { breaking, destroyed, forgotten, atRisk, unknown, errors, stops, lostDespiteStops } = jump
  const binary = formatRelease(jump.using)
  return [
    destroyed.length > 0 && `${stops.length > 0 ? 'Without a stop, it' : 'It'} would destroy ${objects(destroyed)}.`,
    atRisk.length > 0 && strandingOf(jump),
    stops.length > 0 && lostDespiteStops > 0 && `Even with stops, it loses ${plural(lostDespiteStops, 'object')}.`,
    errors[0] !== undefined && `${binary} would refuse it. ${errors[0].summary}: ${errors[0].detail}.`,
    breaking.length > 0 &&
      `It breaks this caller: ${listOf(
        breaking.map(({ text }) => text),
        4,
      )}.`,
    jump.readersLockedOut.length > 0 &&
      `It adds checks that ${binary} records in the state, which ${quoted(jump.readersLockedOut)} may not be able to read without moving first.`,
    forgotten.length > 0 && `Terraform would stop managing, but not destroy, ${objects(forgotten)}.`,
    unknown.length > 0 && `It is not known what becomes of ${objects(unknown)}.`,
    !jump.wasReplayed && 'Without its state and all of its code, it is not known what it would destroy.',
    ...jump.doubts,
  ].filter((warning) => warning !== false)
}

export function strandingOf({ using, atRisk, stops }: Jump): string {
  return `${stops.length > 0 ? 'Without a stop, the' : 'The'} ordering bug of ${formatRelease(using)} can destroy ${objects(atRisk)}.`
}

function objects(addresses: string[]): string {
  return `${plural(addresses.length, 'object')}: ${quoted(addresses)}`
}

function quoted(names: string[]): string {
  return listOf(
    names.map((name) => `\`${name}\``),
    3,
  )
}
