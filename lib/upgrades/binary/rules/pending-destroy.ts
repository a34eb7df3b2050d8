import { listOf, plural } from '@/lib/common/text'
import { describeSuggestions } from '@/lib/modules/suggested-tag-jumps'
import { waysAround } from '@/lib/modules/unapplied-tag-jumps'
import type { InstanceResult } from '@/lib/moves/types'
import { formatRelease } from '@/lib/terraform/version'
import { type Draft, stateEvidence } from '../../rule'
import { splitByWaiver } from '../../waivers'
import type { BinaryRule, Move } from '../upgrade'

function addressesOf(instances: readonly InstanceResult[] = []): string[] {
  return instances.map(({ address }) => address)
}

function named(addresses: string[]): string {
  return listOf(addresses.map((address) => `\`${address}\``))
}

/** Releases differ in a few moves and removals, so the move itself can be what destroys. */
function destroyedByMove({ view, profile, to }: Move): string[] {
  const destroyed = addressesOf(view.replays.ofCurrentCode(profile, to)?.destroyed)
  if (destroyed.length === 0) return []
  const today = view.replays.ofCurrentCode(profile, profile.versions.assumed ?? to)
  const spared = new Set(addressesOf(today?.instances.filter(({ outcome }) => outcome !== 'destroyed')))
  return destroyed.filter((address) => spared.has(address))
}

function byMove({ profile, to }: Move, destroyed: string[]): Draft[] {
  const today = formatRelease(profile.versions.assumed ?? to)
  return splitByWaiver(profile, 'pending-destroy', destroyed).map((addresses) => ({
    severity: 'blocker',
    message: `${formatRelease(to)} would destroy ${plural(addresses.length, 'object')} that ${today} spares: ${named(addresses)}.`,
    remedy: `Apply with ${today} first, so that the state matches the code.`,
    addresses,
    evidence: stateEvidence(profile),
  }))
}

function byCode({ view, profile, to }: Move, reported: ReadonlySet<string>): Draft[] {
  for (const using of [profile.versions.assumed ?? to, to]) {
    const losses = view.replays.ofCurrentCode(profile, using)
    const destroyed = addressesOf(losses?.destroyed).filter((address) => !reported.has(address))
    if (!losses || destroyed.length === 0) continue
    const stops = waysAround(view, profile, using)
    const remedies = [
      stops && `${stops}.`,
      `If they were renamed, ${losses.suggestions.length > 0 ? describeSuggestions(losses.suggestions) : 'add `moved` blocks'}.`,
      'If it is intended, apply it before the upgrade, or list them under `addresses` in a waiver.',
    ]
    return splitByWaiver(profile, 'pending-destroy', destroyed).map((addresses) => ({
      severity: 'warning',
      message: `Its next apply would destroy ${plural(addresses.length, 'object')} that its code no longer declares: ${named(addresses)}.`,
      remedy: remedies.filter(Boolean).join(' '),
      addresses,
      evidence: stateEvidence(profile),
    }))
  }
  return []
}

export const pendingDestroy: BinaryRule = {
  id: 'pending-destroy',
  title: 'Its current code would destroy objects',
  check(move) {
    const destroyed = destroyedByMove(move)
    return [...byMove(move, destroyed), ...byCode(move, new Set(destroyed))]
  },
}
