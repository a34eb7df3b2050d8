import { listOf, plural } from '@/lib/common/text'
import { describeSuggestions } from '@/lib/modules/suggested-tag-jumps'
import { describeIntermediateTags } from '@/lib/modules/unapplied-tag-jumps'
import type { InstanceResult } from '@/lib/moves/types'
import { formatRelease } from '@/lib/terraform/version'
import { type FindingDraft, stateEvidence } from '../../rule'
import { splitByWaiver } from '../../waivers'
import type { BinaryRule, BinaryUpgrade } from '../upgrade'

function addressesOf(instances: readonly InstanceResult[] = []): string[] {
  return instances.map(({ address }) => address)
}

function named(addresses: string[]): string {
  return listOf(addresses.map((address) => `\`${address}\``))
}

/** Releases handle a few `moved` and `removed` blocks differently, so the upgrade itself can destroy objects. */
function destroyedByUpgrade({ view, facts, to }: BinaryUpgrade): string[] {
  const destroyed = addressesOf(view.replays.ofCurrentCode(facts, to)?.destroyed)
  if (destroyed.length === 0) return []
  const today = view.replays.ofCurrentCode(facts, facts.versions.effective ?? to)
  const spared = new Set(addressesOf(today?.instances.filter(({ outcome }) => outcome !== 'destroyed')))
  return destroyed.filter((address) => spared.has(address))
}

function byUpgrade({ facts, to }: BinaryUpgrade, destroyed: string[]): FindingDraft[] {
  const today = formatRelease(facts.versions.effective ?? to)
  return splitByWaiver(facts, 'pending-destroy', destroyed).map((addresses) => ({
    severity: 'blocker',
    message: `${formatRelease(to)} would destroy ${plural(addresses.length, 'object')} that ${today} keeps: ${named(addresses)}.`,
    remedy: `Apply with ${today} first, so that the state matches the code.`,
    addresses,
    evidence: stateEvidence(facts),
  }))
}

function byCode({ view, facts, to }: BinaryUpgrade, reported: ReadonlySet<string>): FindingDraft[] {
  for (const using of [facts.versions.effective ?? to, to]) {
    const losses = view.replays.ofCurrentCode(facts, using)
    const destroyed = addressesOf(losses?.destroyed).filter((address) => !reported.has(address))
    if (!losses || destroyed.length === 0) continue
    const stops = describeIntermediateTags(view, facts, using)
    const remedies = [
      stops && `${stops}.`,
      `If they were renamed, ${losses.suggestions.length > 0 ? describeSuggestions(losses.suggestions) : 'add `moved` blocks'}.`,
      'If it is intended, apply it before the upgrade, or list them under `addresses` in a waiver.',
    ]
    return splitByWaiver(facts, 'pending-destroy', destroyed).map((addresses) => ({
      severity: 'warning',
      message: `Its next apply would destroy ${plural(addresses.length, 'object')} that its code no longer declares: ${named(addresses)}.`,
      remedy: remedies.filter(Boolean).join(' '),
      addresses,
      evidence: stateEvidence(facts),
    }))
  }
  return []
}

export const pendingDestroy: BinaryRule = {
  id: 'pending-destroy',
  title: 'The current code would destroy objects',
  check(upgrade) {
    const destroyed = destroyedByUpgrade(upgrade)
    return [...byUpgrade(upgrade, destroyed), ...byCode(upgrade, new Set(destroyed))]
  },
}
