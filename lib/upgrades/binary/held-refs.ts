import { worksOn } from '@/lib/analysis/admission'
import { cached, compareText, groupBy, required, unique } from '@/lib/common/collections'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { type Backport, BackportPlanner, type Need, obstacleToBackport, sameCodeAt } from '@/lib/modules/backport'
import type { UseInStack } from '@/lib/modules/intermediate-tags'
import { tagJumpsAlong } from '@/lib/modules/planned-tag-jumps'
import { isClean, type TagJump } from '@/lib/modules/tag-jump'
import type { Release } from '@/lib/terraform/version'
import type { Assessment } from '../target'
import { routeOf } from './plan/route'

export interface HeldUse extends Need, UseInStack {
  destination: Release
  /** Why a constraint alone is not enough for it. */
  obstacle: string | null
}

/** A ref in use that does not work on the target or on an intermediate version. */
export interface HeldRef {
  key: string
  uses: HeldUse[]
  stacks: string[]
  /** Of those, the stacks that no other module ref holds back. */
  stacksUnblocked: number
  /** It can be that of a later tag with the same code. Null if none is possible, or if `hasRelease`. */
  backport: Backport | null
  gainsFromBackport: boolean
  /** A tag with the same code works already, as a backport does once it is released. */
  hasRelease: boolean
}

const heldRefsOf = new WeakMap<Assessment, HeldRef[]>()

export function tagRowKey({ link: { repo, tag, ref } }: Pick<ModuleUse, 'link'>): string {
  return `${repo}\n${tag ?? ref}`
}

/** Ranked by the number of stacks that each unblocks. */
export function heldRefs(assessment: Assessment): HeldRef[] {
  return cached(heldRefsOf, assessment, () => {
    const all = heldUses(assessment)
    const heldByOneRef = new Set(
      [...groupBy(all, ({ facts }) => facts)]
        .filter(([, uses]) => unique(uses.map(({ use }) => tagRowKey(use))).length === 1)
        .map(([facts]) => facts),
    )
    const refs = [...groupBy(all, ({ use }) => tagRowKey(use))]
      .sort(([a], [b]) => compareText(a, b))
      .map(([key, uses]): HeldRef => {
        const stackFacts = unique(uses.map(({ facts }) => facts))
        return {
          key,
          uses,
          stacks: stackFacts.map(({ id }) => id),
          stacksUnblocked: stackFacts.filter((facts) => heldByOneRef.has(facts)).length,
          backport: null,
          gainsFromBackport: patchable(uses).some((one) => !jumpsOfAdoption(one)?.every(isAsGoodAsBackport)),
          hasRelease: uses.every((one) => jumpsOfAdoption(one)?.every(changesOnlyConstraint)),
        }
      })
    proposeBackports(assessment, refs)
    return refs.sort((a, b) => b.stacksUnblocked - a.stacksUnblocked || b.stacks.length - a.stacks.length)
  })
}

/** Of several tags with the same code that each need a backport, only the newest gets one, which serves them all. */
function proposeBackports({ view: { modules } }: Assessment, refs: readonly HeldRef[]): void {
  const linkOf = ({ uses }: HeldRef): ModuleUse['link'] => required(uses[0]).use.link
  const positionOf = (ref: HeldRef): number => modules.tagsOf(linkOf(ref).repo).positionOf(linkOf(ref).tag)
  const shared = new Map<HeldRef, { needs: Need[]; served: HeldRef[] }>()
  for (const ref of refs.filter(({ hasRelease }) => !hasRelease).sort((a, b) => positionOf(b) - positionOf(a))) {
    const later = ref.gainsFromBackport ? [...shared.keys()].filter((other) => other.gainsFromBackport) : []
    const options = later
      .filter((other) => linkOf(other).repo === linkOf(ref).repo)
      .map((other) => ({ other, needs: needsAt(ref, required(linkOf(other).tag)) }))
    const { other = ref, needs } = options.find((option) => option.needs) ?? {}
    const entry = cached(shared, other, () => ({ needs: [], served: [] }))
    entry.needs.push(...(needs ?? patchable(ref.uses)))
    entry.served.push(ref)
  }
  const planner = new BackportPlanner(modules)
  for (const { needs, served } of refs.flatMap((ref) => shared.get(ref) ?? [])) {
    const backport = planner.propose(needs)
    for (const ref of served) Object.assign(ref, { backport, gainsFromBackport: ref.gainsFromBackport && !!backport })
  }
}

/** What the ref's stacks would need of a backport of a later tag. Null if that would not serve them all. */
function needsAt({ uses }: HeldRef, tag: string): Need[] | null {
  const needs: Need[] = []
  for (const { view, code, use: own, today, route } of patchable(uses)) {
    const use = sameCodeAt(view.modules, code, own, tag)
    if (!use || obstacleToBackport(view.modules, use, route) !== null) return null
    needs.push({ use, today, route })
  }
  return needs
}

function patchable(uses: readonly HeldUse[]): HeldUse[] {
  return uses.filter(({ obstacle }) => obstacle === null)
}

function heldUses({ view, stacks, target }: Assessment): HeldUse[] {
  if (!target.binary) return []
  return stacks.flatMap(({ facts, destination, verdict }) => {
    const code = verdict === 'done' ? null : facts.codeFor(destination.tool)
    if (!code || code.uses.length === 0) return []
    const stops = routeOf(facts, destination, view.policy)
    const route = typeof stops === 'string' ? [destination] : stops.map(({ release }) => release)
    return code.uses
      .filter(({ tree, link }) => link.repo && tree && !route.every((release) => worksOn(tree, release)))
      .map((use) => ({
        view,
        facts,
        code,
        use,
        destination,
        route,
        today: facts.versions.effective,
        obstacle: obstacleToBackport(view.modules, use, route),
      }))
  })
}

function changesOnlyConstraint({ hasSameCode, breaking }: TagJump): boolean {
  return hasSameCode && breaking.length === 0
}

/** If the tag's code is the same, a backport would destroy the same objects, so they do not count against the tag. */
function isAsGoodAsBackport(jump: TagJump): boolean {
  return changesOnlyConstraint(jump) || isClean(jump)
}

/** The tag upgrades that a plan without a backport makes. Null when no tag works on one of the releases. */
export function jumpsOfAdoption(held: HeldUse): TagJump[] | null {
  const jumps = tagJumpsAlong(held, [held.today, ...held.route]).flatMap((planned) => (planned ? [planned.jump] : []))
  return jumps.every((jump) => jump !== null) ? jumps : null
}
