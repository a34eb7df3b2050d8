import { type FleetView, isReplayCertain, type Losses } from '@/lib/analysis'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { effectsOf, type TagEffect } from '@/lib/modules'
import type { InstanceResult } from '@/lib/moves/types'
import type { Release } from '@/lib/terraform/version'
import type { StackAssessment } from '@/lib/upgrades'

export interface ModuleAdvice {
  /** Null when the module could not be read. */
  admitsAlready: boolean | null
  /** The nearest tag that admits the destination and the latest one, unless that is the tag in use. */
  candidateTags: { tag: string; role: 'nearest' | 'latest' | 'nearest and latest'; effects: TagEffect[] }[]
  hasNoTag: boolean
  /** The tags that admit both today's version and the destination. */
  bridging: string[]
}

export interface PendingApply {
  using: Release
  losses: Losses
  /** False when some of its code or state was not read, so that only objects at risk are listed. */
  isCertain: boolean
  /** The objects that do not stay where they are, the worst outcome first. */
  changes: (Omit<InstanceResult, 'outcome'> & { outcome: Fate })[]
}

export type Fate = Exclude<InstanceResult['outcome'], 'kept'> | 'at-risk'

const WORST_FIRST: Fate[] = ['destroyed', 'at-risk', 'replaced', 'unknown', 'forgotten', 'moved']

export function usesOf({ facts, destination }: StackAssessment): ModuleUse[] {
  return facts.codeFor(destination.tool)?.uses ?? []
}

export function adviceOn(view: FleetView, { facts, destination }: StackAssessment, use: ModuleUse): ModuleAdvice {
  const code = facts.codeFor(destination.tool)
  if (!code || !use.tree) return { admitsAlready: null, candidateTags: [], hasNoTag: false, bridging: [] }
  const { admitsAlready, nearest, latest } = view.modules.adviceFor(code, use, destination)
  const isOneTag = nearest?.name === latest?.name
  const candidates = [
    { tag: nearest?.name, role: isOneTag ? 'nearest and latest' : 'nearest' },
    { tag: isOneTag ? undefined : latest?.name, role: 'latest' },
  ] as const
  const today = facts.versions.effective
  return {
    admitsAlready,
    candidateTags: candidates.flatMap(({ tag, role }) =>
      tag && tag !== use.link.tag ? [{ tag, role, effects: effectsOf(view, facts, use, tag, destination) }] : [],
    ),
    hasNoTag: !admitsAlready && !nearest,
    bridging:
      today && !admitsAlready ? view.modules.admittingAll(code, use, [today, destination]).map(({ name }) => name) : [],
  }
}

/** Today's code replayed over today's state, with today's binary. Null when either is missing. */
export function pendingApply(view: FleetView, { facts, destination }: StackAssessment): PendingApply | null {
  const using = facts.versions.effective ?? destination
  const losses = view.replays.ofCurrentCode(facts, using)
  const isCertain = isReplayCertain(facts)
  if (!losses || (!isCertain && losses.atRisk.length === 0)) return null
  const atRisk = new Set(losses.atRisk)
  const changes = losses.instances.flatMap((instance): PendingApply['changes'] => {
    const outcome = atRisk.has(instance.address) && instance.outcome !== 'destroyed' ? 'at-risk' : instance.outcome
    return outcome === 'kept' ? [] : [{ ...instance, outcome }]
  })
  return {
    using,
    losses,
    isCertain,
    changes: changes.sort((a, b) => WORST_FIRST.indexOf(a.outcome) - WORST_FIRST.indexOf(b.outcome)),
  }
}
