import { worksOn } from '@/lib/analysis/admission'
import type { TagOption } from '@/lib/analysis/module-index'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { cached, required, unique } from '@/lib/common/collections'
import { formatNumber, listOf, plural } from '@/lib/common/text'
import type { Backport } from '@/lib/modules/backport'
import { describeUnsourced } from '@/lib/modules/provider-sources'
import { isUnsure, loses, lostIn, type TagJump, tagJumpOf } from '@/lib/modules/tag-jump'
import type { Assessment, Target } from '../target'
import { type HeldRef, heldRefs, type HeldUse, jumpsOfAdoption } from './held-refs'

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
  /**
   * `change-refs`: a tag with the same code works already, such as a released backport. `release`: no tag works and a
   * constraint alone is not enough, so the module needs new code.
   */
  advice: 'change-refs' | 'adopt' | 'backport' | 'release'
}

const tables = new WeakMap<Assessment, TagRow[]>()

/** Ranked by the number of stacks that each row unblocks. */
export function tagTable(assessment: Assessment): TagRow[] {
  return cached(tables, assessment, () => heldRefs(assessment).map(rowOf))
}

function rowOf({ uses, stacks, stacksUnblocked, backport, gainsFromBackport, hasRelease }: HeldRef): TagRow {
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
    advice: hasRelease
      ? 'change-refs'
      : gainsFromBackport
        ? 'backport'
        : judged.every(({ adoption }) => adoption)
          ? 'adopt'
          : 'release',
  }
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
    objectsLost: all.reduce((sum, jump) => sum + lostIn(jump).length, 0),
    stacksUnsure: stacksWhere((jumps) => jumps?.some(isUnsure)),
    stacksLeft: stacksWhere((jumps) => !jumps),
  }
}

/** "make 1 backport for 3 and replace 2 with a later tag", of the rows' tags. */
export function countAdvice(rows: readonly TagRow[]): string {
  const advised = (advice: TagRow['advice']): TagRow[] => rows.filter((row) => row.advice === advice)
  const backports = unique(advised('backport').map(({ backport }) => backport)).length
  const phrases: Record<TagRow['advice'], (count: string) => string> = {
    'change-refs': (count) => `change the refs of ${count} to a release that exists`,
    backport: (count) => `make ${plural(backports, 'backport')} for ${count}`,
    adopt: (count) => `replace ${count} with a later tag`,
    release: (count) => `release new code for ${count}`,
  }
  const kinds = (['change-refs', 'backport', 'adopt', 'release'] as const).filter((kind) => advised(kind).length > 0)
  return listOf(kinds.map((kind) => phrases[kind](formatNumber(advised(kind).length))))
}

export function describeAdvice(row: TagRow, target: Target): string {
  const { advice, backport, nearest, whyNoBackport, stacksBeyondBackport: beyond } = row
  if (advice === 'release') return `Release a tag that works on each version up to ${target.text}: ${whyNoBackport}`
  const tags = listOf(nearest.tags.map((tag) => `\`${tag}\``))
  if (advice === 'change-refs')
    return `Change the refs to ${tags}, which is released and differs only in its constraint`
  if (advice === 'backport') {
    const rest =
      beyond.length > 0 ? `; that is not enough for ${plural(beyond.length, 'stack')}, as ${whyNoBackport}` : ''
    const sources = describeUnsourced(backport?.unsourcedProviders ?? [])
    const what = backport?.from === row.ref ? '' : ` \`${backport?.from}\`, which has the same code,`
    return `Backport${what} as \`${backport?.tag}\`${rest}${sources && `; ${sources}`}`
  }
  const caveats = [
    nearest.objectsLost > 0 && `can destroy ${plural(nearest.objectsLost, 'object')}`,
    nearest.objectsLost === 0 &&
      nearest.stacksLosing > 0 &&
      `has moved blocks that are rejected in ${plural(nearest.stacksLosing, 'stack')}`,
    nearest.stacksBroken > 0 && `breaks ${plural(nearest.stacksBroken, 'stack')}`,
    nearest.stacksUnsure > 0 && `cannot be fully checked for ${plural(nearest.stacksUnsure, 'stack')}`,
  ].filter((caveat) => caveat !== false)
  return `Adopt ${tags}${caveats.length > 0 ? `, which ${listOf(caveats)}` : ''}`
}
