import { cached, compareText, groupBy, unique } from '@/lib/common/collections'
import type { CodeView, ModuleUse } from '@/lib/fleet/code-view'
import { formatRelease, type Release } from '@/lib/terraform/version'
import type { Assessment } from '../assess'
import type { FleetView } from '../fleet-view'
import { routeOf } from '../plan/route'
import type { Profile } from '../profile'
import { admits, worksOn } from './admission'
import { type Backport, type Need, proposeBackport } from './backport'
import { isClean, type Jump, jumpOf, loses } from './jump'
import type { TagOption } from './module-index'

/** What adopting a later tag costs the stacks on one tag, summed. */
export interface AdoptionCost {
  /** More than one where modules of the repo differ in their nearest tag. */
  tags: string[]
  stacksBroken: number
  breakingChanges: number
  stacksLosing: number
  objectsLost: number
  /** Stacks for which no such tag exists. */
  stacksLeft: number
}

/** One ref in use that does not work on the way to the target: backport or adopt? */
export interface TagRow {
  repo: string
  ref: string | null
  stacks: string[]
  /** Of those, the stacks that no other module ref holds back. */
  stacksFreed: number
  backport: Backport | null
  whyNoBackport: string | null
  nearest: AdoptionCost
  latest: AdoptionCost
  /** `release`: no tag works and a constraint alone is not enough, so the module needs new code. */
  advice: 'adopt' | 'backport' | 'release'
}

interface HeldUse extends Need {
  profile: Profile
  code: CodeView
  destination: Release
}

const tables = new WeakMap<Assessment, TagRow[]>()

export function tagRowKey({ link: { repo, tag, ref } }: Pick<ModuleUse, 'link'>): string {
  return `${repo}\n${tag ?? ref}`
}

/** Ranked by stacks freed. */
export function tagTable(assessment: Assessment): TagRow[] {
  return cached(tables, assessment, () => {
    const held = heldUses(assessment)
    const refsByStack = groupBy(held, ({ profile }) => profile)
    const isOnlyHold = (profile: Profile): boolean =>
      new Set(refsByStack.get(profile)?.map(({ use }) => tagRowKey(use))).size === 1
    return [...groupBy(held, ({ use }) => tagRowKey(use)).values()]
      .flatMap((uses) => rowOf(assessment.view, uses, isOnlyHold) ?? [])
      .sort(
        (a, b) =>
          b.stacksFreed - a.stacksFreed ||
          b.stacks.length - a.stacks.length ||
          compareText(`${a.repo} ${a.ref}`, `${b.repo} ${b.ref}`),
      )
  })
}

function heldUses({ view, stacks }: Assessment): HeldUse[] {
  return stacks.flatMap(({ profile, destination, verdict }) => {
    const code = verdict === 'done' ? null : profile.codeFor(destination.tool)
    if (!code || code.uses.length === 0) return []
    const stops = routeOf(profile, destination, view.policy)
    const route = typeof stops === 'string' ? [destination] : stops.map(({ release }) => release)
    return code.uses
      .filter(({ tree, link }) => link.repo && tree && !route.every((release) => worksOn(tree, release)))
      .map((use) => ({ profile, code, use, destination, route, today: profile.versions.assumed }))
  })
}

function rowOf(view: FleetView, uses: HeldUse[], isOnlyHold: (profile: Profile) => boolean): TagRow | null {
  const link = uses[0]?.use.link
  if (!link?.repo) return null
  const jumpsTo = (choose: (held: HeldUse) => TagOption | null): [Profile, Jump | null][] =>
    uses.map((held) => {
      const option = choose(held)
      return [held.profile, option && jumpOf(view, held.profile, held.use, option, held.destination)]
    })
  const toNearest = jumpsTo(({ code, use, destination }) =>
    view.modules.firstWorking(code, use, use.link.tag, [destination]),
  )
  const toLatest = jumpsTo(({ code, use, destination }) => {
    const { latest } = view.modules.adviceFor(code, use, destination)
    return latest && admits(code.effective(use, latest.tree), destination) ? latest : null
  })
  const hasFreeRide = jumpsTo(({ code, use, route }) =>
    view.modules.firstWorking(code, use, use.link.tag, route),
  ).every(([, jump]) => jump && isClean(jump))
  const proposal = proposeBackport(view.modules.repos.get(link.repo), link.tag, uses)
  const backport = typeof proposal === 'string' ? null : proposal
  const profiles = unique(uses.map(({ profile }) => profile))
  const nearest = costOf(toNearest)
  return {
    repo: link.repo,
    ref: link.tag ?? link.ref,
    stacks: profiles.map(({ id }) => id),
    stacksFreed: profiles.filter(isOnlyHold).length,
    backport,
    whyNoBackport: typeof proposal === 'string' ? proposal : null,
    nearest,
    latest: costOf(toLatest),
    advice: backport && !hasFreeRide ? 'backport' : nearest.stacksLeft > 0 ? 'release' : 'adopt',
  }
}

function costOf(jumps: [Profile, Jump | null][]): AdoptionCost {
  const possible = jumps.flatMap(([, jump]) => jump ?? [])
  const stacksWhere = (test: (jump: Jump | null) => boolean): number =>
    new Set(jumps.filter(([, jump]) => test(jump)).map(([profile]) => profile)).size
  return {
    tags: unique(possible.map(({ to }) => to)),
    stacksBroken: stacksWhere((jump) => !!jump && jump.breaking.length > 0),
    breakingChanges: possible.reduce((sum, { breaking }) => sum + breaking.length, 0),
    stacksLosing: stacksWhere((jump) => !!jump && loses(jump)),
    objectsLost: possible.reduce((sum, { destroyed, atRisk }) => sum + destroyed.length + atRisk.length, 0),
    stacksLeft: stacksWhere((jump) => !jump),
  }
}

export function describeAdvice({ advice, backport, nearest, whyNoBackport }: TagRow, target: Release): string {
  if (advice === 'backport') return `Backport as \`${backport?.tag}\``
  if (advice === 'adopt') return `Adopt ${nearest.tags.map((tag) => `\`${tag}\``).join(' or ')}`
  return `Release a tag that works on ${formatRelease(target)}: ${whyNoBackport}`
}
