import { worksOn } from '@/lib/analysis/admission'
import type { TagOption } from '@/lib/analysis/module-index'
import type { Release } from '@/lib/terraform/version'
import type { IntermediateTag, UseInStack } from './intermediate-tags'
import { movedBlockChanges } from './moved-block-changes'
import { binaryToApplyWith, isClean, loses, type TagJump, tagJumpOf } from './tag-jump'
import type { Origin } from './tag-jump-replay'

const MAX_LATER_TAGS = 8

/** The change of tag that one step of a stack needs. */
export interface PlannedTagJump {
  from: string | null
  /** Null when no tag works on the step's release. */
  jump: TagJump | null
  /** `before`: apply it with the old binary first. `with`: the new binary must be the one to plan it. */
  timing: 'before' | 'with'
  /** The old binary could run the new tag too, but would lose objects that the new one keeps. */
  isUnsafeWithOld: boolean
}

/** For each step along the releases, which start with today's: the tag upgrade that it needs, if any. */
export function tagJumpsAlong(subject: UseInStack, releases: readonly (Release | null)[]): (PlannedTagJump | null)[] {
  const { view, facts, code, use } = subject
  const route = releases.slice(1).filter((release) => release !== null)
  let { tree } = use
  let applied: IntermediateTag[] = []
  return route.map((to, index): PlannedTagJump | null => {
    if (!tree || worksOn(tree, to)) return null
    const old = releases[index] ?? null
    const origin = { applied, binary: old === to ? null : binaryToApplyWith(view, facts, old) }
    const from = applied.at(-1)?.tag ?? use.link.tag
    const option = chooseTag(subject, from, route.slice(index), origin)
    tree = option && code.effective(use, option.tree)
    if (!option || !tree) return { from: from ?? use.link.ref, jump: null, timing: 'with', isUnsafeWithOld: false }

    const withNew = tagJumpOf(view, facts, use, option, to, origin)
    const oldCanRunIt = old !== null && old !== to && old.tool === to.tool && worksOn(tree, old)
    const withOld = oldCanRunIt ? tagJumpOf(view, facts, use, option, old, origin) : null
    const isUnsafeWithOld = withOld !== null && (origin.binary === null || losesMore(withOld, withNew))
    // A tag upgrade that changes something is applied separately, so that each plan has a single cause.
    const goesFirst = withOld?.errors.length === 0 && !isUnsafeWithOld && (withNew.moved > 0 || !isClean(withNew))
    const jump = goesFirst ? withOld : withNew
    applied = [...applied, ...jump.stops, { tag: option.name, using: jump.using }]
    return { from: jump.from, jump, timing: goesFirst ? 'before' : 'with', isUnsafeWithOld }
  })
}

function losesMore(jump: TagJump, other: TagJump): boolean {
  const destroyedAnyway = new Set(other.destroyed)
  return jump.atRisk.length > 0 || jump.destroyed.some((address) => !destroyedAnyway.has(address))
}

/** One tag for the rest of the way if there is one, else one for this step. */
function chooseTag(subject: UseInStack, from: string | null, ahead: Release[], origin: Origin): TagOption | null {
  const { view, code, use } = subject
  for (const releases of [ahead, ahead.slice(0, 1)]) {
    const nearest = view.modules.firstWorking(code, use, from, releases)
    if (nearest) return laterTagThatKeeps(subject, nearest, releases, origin) ?? nearest
  }
  return null
}

/**
 * If a tag destroys objects that no intermediate tag can save: a later one that loses none, as when a `moved` block was
 * forgotten and came in a patch. The first of the releases is the one that plans it.
 */
export function laterTagThatKeeps(
  { view, facts, code, use }: UseInStack,
  nearest: TagOption,
  releases: readonly Release[],
  origin?: Origin,
): TagOption | null {
  const [using] = releases
  if (!using) return null
  const jumpTo = (option: TagOption): TagJump => tagJumpOf(view, facts, use, option, using, origin)
  const { lostDespiteStops, errors, unknown } = jumpTo(nearest)
  if (lostDespiteStops + errors.length === 0) return null
  const { options, start } = view.modules.optionsFor(use, code.tool, nearest.name)
  const later = movedBlockChanges(options)
    .filter(({ position }) => position >= start)
    .slice(0, MAX_LATER_TAGS)
    .flatMap(({ after }) => view.modules.firstWorking(code, use, after.name, releases) ?? [])
  return later.find((option) => !loses(jumpTo(option)) && jumpTo(option).unknown.length <= unknown.length) ?? null
}
