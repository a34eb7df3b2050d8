import type { FleetView } from '@/lib/analysis/fleet-view'
import type { TagOption } from '@/lib/analysis/module-index'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { cached, required, unique } from '@/lib/common/collections'
import { listOf, plural } from '@/lib/common/text'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { formatRelease, type Release } from '@/lib/terraform/version'
import { callerOf } from './caller'
import { changedDefaults } from './changed-defaults'
import { type BreakingChange, breakingFor, interfaceChanges } from './interface-changes'
import type { UseInStack } from './intermediate-tags'
import { doubtsAbout, doubtsAboutDefaults, readersLockedOut } from './new-hazards'
import { type RemovedResource, removedResources } from './removed-resources'
import { type Origin, replayJump, type TagJumpReplay } from './tag-jump-replay'

export const UNSEEN_REPLACEMENTS = 'Replacements caused by changed arguments cannot be seen, so read the plan.'

/** What upgrading one module of one stack to another tag does, when `using` plans it. */
export interface TagJump extends TagJumpReplay {
  from: string | null
  to: string
  using: Release
  /** The two tags differ in nothing but comments, layout and `terraform` blocks. */
  hasSameCode: boolean
  breaking: BreakingChange[]
  /** Only where there was no replay: the resources that the code alone shows to be lost. */
  removed: RemovedResource[]
  /** The names of the readers that could not parse the stack's state with the new tag's checks in it. */
  readersLockedOut: string[]
  /** Sentences on what could not be compared. */
  doubts: string[]
}

const jumps = new WeakMap<ModuleUse, Map<string, TagJump>>()

export function tagJumpOf(
  view: FleetView,
  facts: StackFacts,
  use: ModuleUse,
  option: TagOption,
  using: Release,
  origin: Origin = { applied: [], binary: binaryToApplyWith(view, facts, facts.versions.effective) },
): TagJump {
  const path = [...origin.applied, { tag: option.name, using }].map(
    (stop) => `${stop.tag} ${formatRelease(stop.using)}`,
  )
  return cached(
    cached(jumps, use, () => new Map()),
    `${origin.binary && formatRelease(origin.binary)} ${path.join(' ')}`,
    () => judgeJump({ view, facts, code: required(facts.codeFor(using.tool)), use }, option, using, origin),
  )
}

/**
 * The binary, unless any apply with it could destroy objects through the ordering bug, as when another tag upgrade in
 * the stack is not applied yet.
 */
export function binaryToApplyWith(view: FleetView, facts: StackFacts, binary: Release | null): Release | null {
  return binary && !view.replays.ofCurrentCode(facts, binary)?.atRisk.length ? binary : null
}

function judgeJump(subject: UseInStack, option: TagOption, using: Release, origin: Origin): TagJump {
  const { view, facts, code, use } = subject
  const { repo, subdir, tag: today, ref } = use.link
  const last = origin.applied.at(-1)?.tag
  const lastTree = last === undefined ? null : view.modules.optionAt(repo, subdir, last, code.tool)?.tree
  const [before, after] = [lastTree ? code.effective(use, lastTree) : use.tree, code.effective(use, option.tree)]
  const hasSameCode = view.modules.hasSameCode(use, last ?? today, option.name)
  const caller = callerOf(view, facts, code, use)
  const defaults =
    !before || hasSameCode
      ? []
      : changedDefaults(view.modules, use.link, { tag: last ?? today, tree: before }, { tag: option.name, tree: after })
  const replay = replayJump(subject, { tag: option.name, using }, origin, hasSameCode)
  return {
    from: last ?? today ?? ref,
    to: option.name,
    using,
    hasSameCode,
    breaking: before ? breakingFor(caller, [...interfaceChanges(before, after), ...(defaults ?? [])]) : [],
    removed: before && !replay.wasReplayed ? removedResources(before, after) : [],
    readersLockedOut: readersLockedOut(facts, after, using),
    doubts: hasSameCode
      ? []
      : [...doubtsAbout(before, after), ...(before && !defaults ? doubtsAboutDefaults(caller, before, after) : [])],
    ...replay,
  }
}

export function loses({ destroyed, atRisk, errors }: TagJump): boolean {
  return destroyed.length + atRisk.length + errors.length > 0
}

/** The objects that it destroys or puts at risk. */
export function lostIn({ destroyed, atRisk }: TagJump): string[] {
  return unique([...destroyed, ...atRisk])
}

/** Whether it may have effects that could not be checked. */
export function isUnsure({ wasReplayed, unknown, doubts }: TagJump): boolean {
  return !wasReplayed || unknown.length + doubts.length > 0
}

/** Whether it was fully checked, and no harmful effect was found. */
export function isClean(jump: TagJump): boolean {
  return warningsOf(jump).length === 0
}

/** The jump's cost in sentences, the worst first. */
export function warningsOf(jump: TagJump): string[] {
  const { breaking, destroyed, forgotten, atRisk, unknown, errors, stops, lostDespiteStops } = jump
  const binary = formatRelease(jump.using)
  return [
    destroyed.length > 0 &&
      `${stops.length > 0 ? 'Without an intermediate tag, it' : 'It'} would destroy ${objects(destroyed)}.`,
    atRisk.length > 0 && describeOrderingBug(jump),
    stops.length > 0 &&
      lostDespiteStops > 0 &&
      `Even with intermediate tags, it can destroy ${plural(lostDespiteStops, 'object')}.`,
    jump.unknownAtStops > 0 &&
      `At an intermediate tag, it is not known what becomes of ${plural(jump.unknownAtStops, 'object')}.`,
    errors[0] !== undefined && `${binary} would refuse it. ${errors[0].summary}: ${errors[0].detail}.`,
    breaking.length > 0 &&
      `It breaks this caller: ${listOf(
        breaking.map(({ text }) => text),
        4,
      )}.`,
    jump.readersLockedOut.length > 0 &&
      `It adds checks that ${binary} records in the state, which ${quoted(jump.readersLockedOut)} may not be able to read without being upgraded first.`,
    forgotten.length > 0 && `Terraform would stop managing, but not destroy, ${objects(forgotten)}.`,
    unknown.length > 0 && `It is not known what becomes of ${objects(unknown)}.`,
    jump.removed.length > 0 && describeRemoved(jump.removed),
    !jump.wasReplayed && 'Without its state and all of its code, it is not known what it would destroy.',
    ...jump.doubts,
  ].filter((warning) => warning !== false)
}

export function describeOrderingBug({ using, atRisk, stops }: TagJump): string {
  return `${stops.length > 0 ? 'Without an intermediate tag, the' : 'The'} \`moved\` block ordering bug of ${formatRelease(using)} can destroy ${objects(atRisk)}.`
}

export function describeRemoved(removed: readonly RemovedResource[]): string {
  const addresses = removed.map(({ address }) => address)
  return `No \`moved\` or \`removed\` block keeps the objects of ${plural(addresses.length, 'resource')}: ${quoted(addresses)}.`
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
