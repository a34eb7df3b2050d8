import { worksOn } from '@/lib/analysis/admission'
import type { FleetView } from '@/lib/analysis/fleet-view'
import { isTagOfAnotherModule } from '@/lib/analysis/module-series'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { unique } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import type { ModuleUse } from '@/lib/fleet/code-view'
import type { SuggestedMove } from '@/lib/moves/suggest'
import { parseTagName } from '@/lib/terraform/tags'
import type { Release } from '@/lib/terraform/version'
import { describeStops } from './intermediate-tags'
import { isClean, isUnsure, loses, lostIn, type TagJump, tagJumpOf, warningsOf } from './tag-jump'

/** From the worst to the best. */
export const OUTCOMES = ['loses', 'breaks', 'missing', 'refused', 'unknown', 'clean'] as const

export type Outcome = (typeof OUTCOMES)[number]

/** What upgrading one consumer to a tag does, when one binary plans it. */
export interface TagEffect {
  using: Release
  outcome: Outcome
  label: string
  /** Null when the tag lacks the module. */
  jump: TagJump | null
  /** False when the tag's constraints or syntax refuse the binary. */
  runs: boolean
}

export function effectOf(
  view: FleetView,
  facts: StackFacts,
  { address, link }: ModuleUse,
  tag: string,
  using: Release,
): TagEffect {
  if (
    link.repo &&
    isTagOfAnotherModule(view, link.repo, link.subdir, tag) &&
    parseTagName(tag).prefix !== parseTagName(link.tag ?? '').prefix
  )
    return { using, outcome: 'missing', label: 'A tag of another module', jump: null, runs: false }
  // OpenTofu may load other files than Terraform, so the call is looked up as this binary sees it.
  const code = facts.codeFor(using.tool)
  const use = code?.uses.find((candidate) => candidate.address === address)
  const option = view.modules.optionAt(link.repo, link.subdir, tag, using.tool)
  if (!code || !use || !option)
    return { using, outcome: 'missing', label: 'Missing or unreadable there', jump: null, runs: false }
  const jump = tagJumpOf(view, facts, use, option, using)
  const runs = worksOn(code.effective(use, option.tree), using)
  return { using, jump, runs, ...judge(jump, runs, use.tree !== null) }
}

function judge(jump: TagJump, runs: boolean, wasRead: boolean): Pick<TagEffect, 'outcome' | 'label'> {
  const { destroyed, atRisk, errors, breaking, moved } = jump
  if (!runs) return { outcome: 'refused', label: 'Does not allow this version' }
  if (errors.length > 0) return { outcome: 'refused', label: 'Its moved blocks are rejected' }
  if (loses(jump)) {
    const label =
      destroyed.length > 0
        ? `Destroys ${plural(destroyed.length, 'object')}`
        : `Can destroy ${plural(atRisk.length, 'object')}`
    return { outcome: 'loses', label }
  }
  if (breaking.length > 0) return { outcome: 'breaks', label: plural(breaking.length, 'breaking change') }
  if (!wasRead || isUnsure(jump)) return { outcome: 'unknown', label: 'Not fully known' }
  if (!isClean(jump)) return { outcome: 'breaks', label: 'Has side effects' }
  return { outcome: 'clean', label: moved > 0 ? `Moves ${plural(moved, 'object')}, destroys none` : 'Destroys nothing' }
}

/** With the binary that it runs today, where that is known and another, and with the one that it is to run. */
export function effectsOf(
  view: FleetView,
  facts: StackFacts,
  use: ModuleUse,
  tag: string,
  destination: Release,
): TagEffect[] {
  const today = facts.versions.effective
  const binaries = today && today !== destination ? [today, destination] : [destination]
  return binaries.map((using) => effectOf(view, facts, use, tag, using))
}

export interface Costs {
  warnings: string[]
  /** Every object that can be destroyed. */
  lost: string[]
  waysOut: string[]
  /** `moved` blocks to paste; '' with none. */
  blocks: string
}

/** The details behind the effects, each said once. Binaries that cannot run the tag are left out. */
export function costsOf(effects: readonly TagEffect[]): Costs {
  const jumps = effects.flatMap(({ jump, runs }) => (jump && runs ? [jump] : []))
  const waysOut = jumps.flatMap(({ stops, using, to, atRisk }) => [
    ...(stops.length > 0 ? [`Apply ${describeStops(stops, using)} before \`${to}\`.`] : []),
    ...(atRisk.length > 0 ? [`${stops.length > 0 ? 'Or upgrade' : 'Upgrade'} to 1.2.6 or later first.`] : []),
  ])
  return {
    warnings: unique(jumps.flatMap(warningsOf)),
    lost: unique(jumps.flatMap(lostIn)),
    waysOut: unique(waysOut),
    blocks: suggestedBlocks(jumps.flatMap(({ suggestions }) => suggestions)),
  }
}

export function suggestedBlocks(suggestions: readonly SuggestedMove[]): string {
  const blocks = suggestions.map(({ module, block }) => `# In ${module || 'the root module'}\n${block.trimEnd()}`)
  return unique(blocks).join('\n\n')
}
