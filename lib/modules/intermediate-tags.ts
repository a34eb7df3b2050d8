import { worksOn } from '@/lib/analysis/admission'
import type { FleetView } from '@/lib/analysis/fleet-view'
import type { TagOption } from '@/lib/analysis/module-index'
import { type Losses, resourcesAfter } from '@/lib/analysis/replays'
import type { Profile } from '@/lib/analysis/stack-facts'
import type { CodeView, ModuleUse } from '@/lib/fleet/code-view'
import type { StateResource } from '@/lib/terraform/state/summary'
import { formatRelease, type Release } from '@/lib/terraform/version'
import { turningPoints } from './moved-block-changes'

/** Every tag before a deleted block is tried. Of those before an added one, only the latest are. */
const MAX_BEFORE_ADDITION = 12
/** Shortening a way takes replays in the square of its length. */
const MAX_SHORTENED = 12

/** One use of a module in one stack. */
export interface Subject {
  view: FleetView
  profile: Profile
  code: CodeView
  use: ModuleUse
}

/** A tag to apply, and the binary to apply it with. */
export interface TagStop {
  tag: string
  using: Release
}

export interface Way {
  stops: TagStop[]
  /** The objects that are lost all the same. */
  lost: number
  /** The most objects whose fate is not known at any one stop. */
  unknown: number
}

export interface Leg {
  /** The position in the series of the first tag that may be a stop. */
  first: number
  to: TagStop
  /** The binary before `to.using`, for stops that the new one cannot run. */
  earlier: Release | null
  resources: readonly StateResource[] | undefined
}

export function lossCount({ destroyed, atRisk, errors }: Losses): number {
  return errors.length > 0 ? Infinity : new Set([...destroyed.map(({ address }) => address), ...atRisk]).size
}

export function replayStop(
  { view, profile, use }: Subject,
  { tag, using }: TagStop,
  resources: readonly StateResource[] | undefined,
): Losses | null {
  const option = view.modules.optionAt(use.link.repo, use.link.subdir, tag, using.tool)
  return option && resources ? view.replays.of(profile, using, { use, option }, resources) : null
}

/**
 * The fewest tags to apply first, in order, so that the jump loses as little as it can. That settles both a block
 * that a later tag deleted, and the ordering bug, which needs two moves in one plan.
 */
export function stopsOnTheWay(subject: Subject, leg: Leg): Way {
  const candidates = candidatesFor(subject, leg)
  const tryWay = (stops: TagStop[]): Way => wayThrough(subject, stops, leg)
  const better = (best: Way, way: Way): Way => (way.lost < best.lost ? way : best)
  const lossless = usefulAmong(subject, candidates, leg, false)
  let best = better(tryWay([]), tryWay(lossless))
  // A stop that loses something may still save more.
  if (best.lost > 0) best = better(best, tryWay(usefulAmong(subject, candidates, leg, true)))
  // One later tag may hold the blocks of several earlier ones.
  if (best.stops.length > 1) {
    const single = candidates.slice(-MAX_SHORTENED).findLast((stop) => tryWay([stop]).lost <= best.lost)
    if (single) return tryWay([single])
  }
  for (const stop of best.stops.length > 1 && best.stops.length <= MAX_SHORTENED ? best.stops : []) {
    const shorter = tryWay(best.stops.filter((other) => other !== stop))
    if (shorter.lost <= best.lost) best = shorter
  }
  return best
}

function candidatesFor({ view, code, use }: Subject, { first, to, earlier }: Leg): TagStop[] {
  const { options, start: end } = view.modules.optionsFor(use, code.tool, to.tag)
  if (options !== view.modules.optionsFor(use, code.tool).options) return []
  const runs = ({ tree }: TagOption, release: Release): boolean => worksOn(code.effective(use, tree), release)
  const points = turningPoints(options).filter(({ position }) => position >= first && position < end)
  const tried = [
    ...points.filter(({ deletesBlock }) => deletesBlock),
    ...points.filter(({ deletesBlock }) => !deletesBlock).slice(-MAX_BEFORE_ADDITION),
  ].sort((a, b) => a.position - b.position)
  // A stack never goes back to its old binary, so that one takes every stop up to the last that needs it.
  const lastOnEarlier = tried.findLastIndex(({ before }) => earlier && !runs(before, to.using) && runs(before, earlier))
  return tried.flatMap(({ before }, index) => {
    const using = earlier && index <= lastOnEarlier ? earlier : to.using
    return runs(before, using) ? [{ tag: before.name, using }] : []
  })
}

/** Applies the candidates in turn, and keeps those that move or forget something. */
function usefulAmong(subject: Subject, candidates: TagStop[], leg: Leg, mayLose: boolean): TagStop[] {
  let { resources } = leg
  return candidates.filter((stop) => {
    const losses = replayStop(subject, stop, resources)
    const isUseful = losses?.instances.some(
      ({ address, finalAddress, outcome }) => address !== finalAddress || outcome === 'forgotten',
    )
    if (!losses || !isUseful || (!mayLose && lossCount(losses) > 0)) return false
    resources = resourcesAfter(losses)
    return true
  })
}

function wayThrough(subject: Subject, stops: TagStop[], leg: Leg): Way {
  const way = { stops, lost: 0, unknown: 0 }
  let { resources } = leg
  for (const stop of [...stops, leg.to]) {
    const losses = replayStop(subject, stop, resources)
    if (!losses) return { ...way, lost: Infinity }
    way.lost += lossCount(losses)
    if (stop !== leg.to) way.unknown = Math.max(way.unknown, losses.unknown.length)
    resources = resourcesAfter(losses)
  }
  return way
}

/** "`v2.0.0` with 1.2.5, then `v3.0.0`". The binary is named where it is not the usual one. */
export function describeStops(stops: TagStop[], usual: Release): string {
  return stops
    .map(({ tag, using }) => `\`${tag}\`${using === usual ? '' : ` with ${formatRelease(using)}`}`)
    .join(', then ')
}
