import { worksOn } from '@/lib/analysis/admission'
import type { TagOption } from '@/lib/analysis/module-index'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { cached, compareText, groupBy, required, unique } from '@/lib/common/collections'
import { listOf, plural } from '@/lib/common/text'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { type Backport, BackportPlanner, type Need, obstacleToBackport } from '@/lib/modules/backport'
import type { UseInStack } from '@/lib/modules/intermediate-tags'
import { tagJumpsAlong } from '@/lib/modules/planned-tag-jumps'
import { describeUnsourced } from '@/lib/modules/provider-sources'
import { isClean, isUnsure, loses, type TagJump, tagJumpOf } from '@/lib/modules/tag-jump'
import type { Release } from '@/lib/terraform/version'
import type { Assessment, Target } from '../target'
import { routeOf } from './plan/route'

/** What adopting a later tag costs the stacks on one tag, summed. */
export interface AdoptionCost {
  /** More than one where stacks differ in their nearest tag, or an intermediate version needs a tag of its own. */
  tags: string[]
  stacksBroken: number
  breakingChanges: number
  stacksLosing: number
  objectsLost: number
  /** Stacks for which the figures above may be too low, because something could not be read or worked out. */
  stacksUnsure: number
  /** Stacks for which no such tag exists. */
  stacksLeft: number
}

/**
 * One ref in use that does not work on the target or on an intermediate version, with the advice to backport or
 * upgrade.
 */
export interface TagRow {
  repo: string
  ref: string | null
  stacks: string[]
  /** Of those, the stacks that no other module ref holds back. */
  stacksUnblocked: number
  backport: Backport | null
  /** Why a constraint alone is not enough for `stacksBeyondBackport`. Without a backport, that is all of them. */
  whyNoBackport: string | null
  stacksBeyondBackport: string[]
  nearest: AdoptionCost
  latest: AdoptionCost
  /** `release`: no tag works and a constraint alone is not enough, so the module needs new code. */
  advice: 'adopt' | 'backport' | 'release'
}

interface HeldUse extends Need, UseInStack {
  destination: Release
}

/** A ref that holds stacks back, and as much of its row as a plan needs. */
interface HeldRef extends Pick<TagRow, 'stacks' | 'stacksUnblocked' | 'backport'> {
  uses: (HeldUse & { obstacle: string | null })[]
  gainsFromBackport: boolean
}

const heldRefsOf = new WeakMap<Assessment, HeldRef[]>()
const tables = new WeakMap<Assessment, TagRow[]>()

export function tagRowKey({ link: { repo, tag, ref } }: Pick<ModuleUse, 'link'>): string {
  return `${repo}\n${tag ?? ref}`
}

/** Ranked by the number of stacks that each row unblocks. */
export function tagTable(assessment: Assessment): TagRow[] {
  return cached(tables, assessment, () => heldRefs(assessment).map(rowOf))
}

/** One for each row of the table, without the cost of adoption, which takes a replay for every stack. */
export function heldRefs(assessment: Assessment): HeldRef[] {
  return cached(heldRefsOf, assessment, () => {
    const { modules } = assessment.view
    const all = heldUses(assessment)
    const heldByOneRef = new Set(
      [...groupBy(all, ({ facts }) => facts)]
        .filter(([, uses]) => unique(uses.map(({ use }) => tagRowKey(use))).length === 1)
        .map(([facts]) => facts),
    )
    const backports = new BackportPlanner(modules)
    return [...groupBy(all, ({ use }) => tagRowKey(use))]
      .sort(([a], [b]) => compareText(a, b))
      .map(([, held]) => {
        const uses = held.map((one) => ({ ...one, obstacle: obstacleToBackport(modules, one.use, one.route) }))
        const patchable = uses.filter(({ obstacle }) => obstacle === null)
        const backport = backports.propose(patchable)
        const gains = (one: HeldUse): boolean => !jumpsOfAdoption(one)?.every(isAsGoodAsBackport)
        const stackFacts = unique(held.map(({ facts }) => facts))
        return {
          uses,
          stacks: stackFacts.map(({ id }) => id),
          stacksUnblocked: stackFacts.filter((facts) => heldByOneRef.has(facts)).length,
          backport,
          gainsFromBackport: backport !== null && patchable.some(gains),
        }
      })
      .sort((a, b) => b.stacksUnblocked - a.stacksUnblocked || b.stacks.length - a.stacks.length)
  })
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
      .map((use) => ({ view, facts, code, use, destination, route, today: facts.versions.effective }))
  })
}

function rowOf({ uses, stacks, stacksUnblocked, backport, gainsFromBackport }: HeldRef): TagRow {
  const { repo, tag, ref } = required(uses[0]).use.link
  const judged = uses.map((held) => ({ held, adoption: jumpsOfAdoption(held) }))
  const unpatchable = uses.filter(({ obstacle }) => obstacle !== null)
  return {
    repo: required(repo),
    ref: tag ?? ref,
    stacks,
    stacksUnblocked,
    backport,
    whyNoBackport: unpatchable[0]?.obstacle ?? null,
    stacksBeyondBackport: unique(unpatchable.map(({ facts }) => facts.id)),
    nearest: costOf(judged.map(({ held, adoption }) => [held.facts, adoption ?? jumpTo(held, nearestOf(held))])),
    latest: costOf(uses.map((held) => [held.facts, jumpTo(held, latestOf(held))])),
    advice: gainsFromBackport ? 'backport' : judged.every(({ adoption }) => adoption) ? 'adopt' : 'release',
  }
}

/** If the tag's code is the same, a backport would destroy the same objects, so they do not count against the tag. */
function isAsGoodAsBackport(jump: TagJump): boolean {
  return jump.hasSameCode ? jump.breaking.length === 0 : isClean(jump)
}

/** The tag upgrades that a plan without a backport makes. Null when no tag works on one of the releases. */
function jumpsOfAdoption(held: HeldUse): TagJump[] | null {
  const jumps = tagJumpsAlong(held, [held.today, ...held.route]).flatMap((planned) => (planned ? [planned.jump] : []))
  return jumps.every((jump) => jump !== null) ? jumps : null
}

function nearestOf({ view, code, use, destination }: HeldUse): TagOption | null {
  const nearest = view.modules.firstWorking(code, use, use.link.tag, [destination])
  // The tag in use may work on the destination and still reject an intermediate version.
  return nearest?.name === use.link.tag ? null : nearest
}

function latestOf({ view, code, use, destination }: HeldUse): TagOption | null {
  const { latest } = view.modules.adviceFor(code, use, destination)
  return latest && latest.name !== use.link.tag && worksOn(code.effective(use, latest.tree), destination)
    ? latest
    : null
}

function jumpTo({ view, facts, use, destination }: HeldUse, option: TagOption | null): TagJump[] | null {
  return option && [tagJumpOf(view, facts, use, option, destination)]
}

function costOf(adoptions: [StackFacts, TagJump[] | null][]): AdoptionCost {
  const all = adoptions.flatMap(([, jumps]) => jumps ?? [])
  const stacksWhere = (test: (jumps: TagJump[] | null) => boolean | undefined): number =>
    new Set(adoptions.filter(([, jumps]) => test(jumps)).map(([facts]) => facts)).size
  return {
    tags: unique(all.map(({ to }) => to)),
    stacksBroken: stacksWhere((jumps) => jumps?.some(({ breaking }) => breaking.length > 0)),
    breakingChanges: all.reduce((sum, { breaking }) => sum + breaking.length, 0),
    stacksLosing: stacksWhere((jumps) => jumps?.some(loses)),
    objectsLost: all.reduce((sum, { destroyed, atRisk }) => sum + new Set([...destroyed, ...atRisk]).size, 0),
    stacksUnsure: stacksWhere((jumps) => jumps?.some(isUnsure)),
    stacksLeft: stacksWhere((jumps) => !jumps),
  }
}

export function describeAdvice(row: TagRow, target: Target): string {
  const { advice, backport, nearest, whyNoBackport, stacksBeyondBackport: beyond } = row
  if (advice === 'release') return `Release a tag that works on each version up to ${target.text}: ${whyNoBackport}`
  if (advice === 'backport') {
    const rest =
      beyond.length > 0 ? `; that is not enough for ${plural(beyond.length, 'stack')}, as ${whyNoBackport}` : ''
    const sources = describeUnsourced(backport?.unsourcedProviders ?? [])
    return `Backport as \`${backport?.tag}\`${rest}${sources && `; ${sources}`}`
  }
  const caveats = [
    nearest.objectsLost > 0 && `can destroy ${plural(nearest.objectsLost, 'object')}`,
    nearest.objectsLost === 0 &&
      nearest.stacksLosing > 0 &&
      `has moved blocks that are rejected in ${plural(nearest.stacksLosing, 'stack')}`,
    nearest.stacksBroken > 0 && `breaks ${plural(nearest.stacksBroken, 'stack')}`,
    nearest.stacksUnsure > 0 && `cannot be fully checked for ${plural(nearest.stacksUnsure, 'stack')}`,
  ].filter((caveat) => caveat !== false)
  const tags = listOf(nearest.tags.map((tag) => `\`${tag}\``))
  return `Adopt ${tags}${caveats.length > 0 ? `, which ${listOf(caveats)}` : ''}`
}
