import type { TagOption } from '@/lib/analysis/module-index'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import type { CodeView, ModuleUse } from '@/lib/fleet/code-view'
import type { IntermediateTag, UseInStack } from '@/lib/modules/intermediate-tags'
import { type TagJump, tagJumpOf } from '@/lib/modules/tag-jump'
import type { OutlineLink } from '@/lib/terraform/module/outline'
import type { Release } from '@/lib/terraform/version'
import type { Rule, Upgrade } from '../rule'
import { ownBinaries, tagChange } from '../verification'
import { compareRefs, formatGoal, type ModuleGoal } from './goal'
import type { ModuleFinder, Occurrence } from './occurrences'

/** A source in the stack's own code that leads to the module, directly or through another module. */
export interface CallUpgrade extends UseInStack {
  isDirect: boolean
  occurrences: Occurrence[]
  isBehind: boolean
  /** The tag to put in the source: the target or, for another module, its nearest that reaches it. Null if there is none. */
  option: TagOption | null
}

/** A call that is to change, going straight to its tag. */
export interface CallJump extends CallUpgrade {
  option: TagOption
  jump: TagJump
}

/** `code` is the stack's with the new tags in it, and `to` the binary that it runs today. */
export interface ModuleUpgrade extends Upgrade {
  goal: ModuleGoal
  calls: CallUpgrade[]
  jumps: CallJump[]
}

export type ModuleRule = Rule<ModuleUpgrade>

/** Null for a stack that does not use the module. */
export function moduleUpgradeOf(finder: ModuleFinder, facts: StackFacts): ModuleUpgrade | null {
  const { view, goal } = finder
  const to = facts.releaseInUse
  const today = facts.codeFor(to.tool)
  const calls = today?.uses.flatMap((use) => callUpgradeOf(finder, { view, facts, code: today, use }) ?? []) ?? []
  if (calls.length === 0 && !finder.mayBeHiddenIn(facts)) return null

  const jumps = calls.flatMap(({ option, ...call }) => (option ? [jumpOf(call, option, to)] : []))
  const current = oldestOf(
    goal,
    calls.flatMap(({ occurrences }) => occurrences),
  )
  const hasReachedTarget = current !== null && !calls.some(({ isBehind }) => isBehind)
  return {
    view,
    facts,
    goal,
    calls,
    jumps,
    current,
    version: hasReachedTarget ? current : goal.tag,
    to,
    code: today && codeAfter(today, jumps),
    hasReachedTarget,
    // A state does not record a module's version.
    isApplied: false,
    verification: () => ({
      target: formatGoal(goal),
      binaries: ownBinaries(facts),
      provider: null,
      tags: jumps.map(({ use, option }) => tagChange(view, use, option.name)),
    }),
  }
}

export function jumpOf(
  call: Omit<CallUpgrade, 'option'>,
  option: TagOption,
  using: Release,
  applied: IntermediateTag[] = [],
): CallJump {
  return { ...call, option, jump: tagJumpOf(call.view, call.facts, call.use, option, using, { applied, binary: null }) }
}

/** The plan leaves out a waived stop. What that loses is then a finding of `module-objects`. */
export function stopsOf({ facts, jump }: CallJump): string[] {
  return facts.waives('module-stop') ? [] : jump.via
}

/** The jumps from one tag to the next, by way of these stops. */
export function legsOf(call: CallJump, stops: readonly string[] = stopsOf(call)): CallJump[] {
  const {
    view,
    code,
    use,
    jump: { using },
  } = call
  const options = stops.flatMap((tag) => view.modules.optionAt(use.link.repo, use.link.subdir, tag, code.tool) ?? [])
  const applied = options.map(({ name }) => ({ tag: name, using }))
  return [...options, call.option].map((option, index) => jumpOf(call, option, using, applied.slice(0, index)))
}

export function oldestOf(goal: ModuleGoal, occurrences: readonly Occurrence[]): string | null {
  return occurrences.map(({ version }) => version).sort((a, b) => compareRefs(goal, a, b))[0] ?? null
}

export function linkAt({ link }: ModuleUse, { name, outline }: TagOption): OutlineLink {
  return { ...link, ref: name, refKind: 'tag', tag: name, outline, problem: null }
}

function codeAfter(today: CodeView, jumps: readonly CallJump[]): CodeView {
  return today.withRevisions(jumps.map(({ use, option }) => ({ use, link: linkAt(use, option), tree: option.tree })))
}

function callUpgradeOf(finder: ModuleFinder, subject: UseInStack): CallUpgrade | null {
  const { view, code, use } = subject
  const occurrences = finder.occurrencesAt(use.link, use.tree)
  if (occurrences.length === 0) return null
  const isDirect = finder.isGoal(use.link)
  const isBehind = occurrences.some(({ hasReachedGoal }) => !hasReachedGoal)
  const call = { ...subject, isDirect, occurrences, isBehind }
  if (!isBehind) return { ...call, option: null }
  const { repo, subdir } = use.link
  return {
    ...call,
    option: isDirect
      ? view.modules.optionAt(repo, subdir, finder.goal.tag, code.tool)
      : nearestCalling(finder, subject),
  }
}

/** The first tag of the calling module that has the goal or a later release. From a branch, only the latest is tried. */
function nearestCalling(finder: ModuleFinder, { view, code, use }: UseInStack): TagOption | null {
  const { options, start } = view.modules.optionsFor(use, code.tool)
  const candidates =
    view.modules.releaseOf(use) === null ? options.filter(({ isStable }) => isStable).slice(-1) : options.slice(start)
  const reaching = candidates.filter((option) => {
    const occurrences = finder.occurrencesAt(linkAt(use, option), code.effective(use, option.tree))
    return occurrences.length > 0 && occurrences.every(({ hasReachedGoal }) => hasReachedGoal)
  })
  return reaching.find(({ isStable }) => isStable) ?? reaching[0] ?? null
}
