import { listOf, plural } from '@/lib/common/text'
import type { InstanceResult } from '@/lib/moves/types'
import { formatRelease } from '@/lib/terraform/version'
import { describeSuggestions } from '../modules/offer'
import { waysAround } from '../modules/ways-around'
import { type Draft, type Move, type Rule, stateEvidence } from './rule'

function named(instances: InstanceResult[]): string {
  return listOf(instances.map(({ address }) => `\`${address}\``))
}

/** Releases differ in a few moves and removals, so the move itself can be what destroys. */
function destroyedByMove({ view, profile, to }: Move): InstanceResult[] {
  const destroyed = view.replays.ofCurrentCode(profile, to)?.destroyed ?? []
  if (destroyed.length === 0) return []
  const today = view.replays.ofCurrentCode(profile, profile.versions.assumed ?? to)
  const spared = new Set(
    today?.instances.filter(({ outcome }) => outcome !== 'destroyed').map(({ address }) => address),
  )
  return destroyed.filter(({ address }) => spared.has(address))
}

function byMove({ profile, to }: Move, destroyed: InstanceResult[]): Draft[] {
  if (destroyed.length === 0) return []
  const today = formatRelease(profile.versions.assumed ?? to)
  return [
    {
      severity: 'blocker',
      message: `${formatRelease(to)} would destroy ${plural(destroyed.length, 'object')} that ${today} spares: ${named(destroyed)}.`,
      remedy: `Apply with ${today} first, so that the state matches the code.`,
      evidence: stateEvidence(profile),
    },
  ]
}

function byCode({ view, profile, to }: Move, reported: ReadonlySet<InstanceResult>): Draft[] {
  for (const using of [profile.versions.assumed ?? to, to]) {
    const losses = view.replays.ofCurrentCode(profile, using)
    const destroyed = losses?.destroyed.filter((instance) => !reported.has(instance)) ?? []
    if (!losses || destroyed.length === 0) continue
    const stops = waysAround(view, profile, using)
    const remedies = [
      stops && `${stops}.`,
      `If they were renamed, ${losses.suggestions.length > 0 ? describeSuggestions(losses.suggestions) : 'add `moved` blocks'}.`,
      'If it is meant, apply it before the upgrade.',
    ]
    const message = `Its next apply would destroy ${plural(destroyed.length, 'object')} that its code no longer declares: ${named(destroyed)}.`
    return [
      { severity: 'warning', message, remedy: remedies.filter(Boolean).join(' '), evidence: stateEvidence(profile) },
    ]
  }
  return []
}

export const pendingDestroy: Rule = {
  id: 'pending-destroy',
  title: 'Its current code would destroy objects',
  check(move) {
    const destroyed = destroyedByMove(move)
    return [...byMove(move, destroyed), ...byCode(move, new Set(destroyed))]
  },
}
