import { isReplayCertain } from '@/lib/analysis/replays'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { listOf } from '@/lib/common/text'
import { joinAddress, parseAddress } from '@/lib/terraform/address'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { isRemoteState } from '@/lib/terraform/module/config'
import type { StateResource } from '@/lib/terraform/state/summary'
import { formatRelease, isAtLeast, type Release } from '@/lib/terraform/version'
import { type FindingDraft, stateEvidence } from '../../rule'
import type { BinaryRule, BinaryUpgrade } from '../upgrade'

/** Whether the release refuses the provider addresses in the stack's state at `init`. */
export function refusesProviders({ legacyProviders }: StackFacts, release: Release): boolean {
  return legacyProviders.length > 0 && holds('refusesLegacyProviders', release)
}

/** For the plan, which follows waivers. A state that was not read, and is from before 0.13, almost surely has providers. */
export function needsProviderRewrite(facts: StackFacts, release: Release): boolean {
  const { stack, versions } = facts
  if (facts.waives('legacy-providers')) return false
  if (stack.state?.summary) return refusesProviders(facts, release)
  const isOld = stack.missingState !== 'absent' && !isAtLeast(versions.effective?.version ?? '0.13.0', '0.13.0')
  return isOld && holds('refusesLegacyProviders', release)
}

/** The resources in the state that no block declares. Where a module was not read, it may declare them. */
function orphansOf({ facts, code }: BinaryUpgrade): string[] {
  const root = isReplayCertain(facts) ? code?.rootModule() : null
  const isOrphan = ({ module, name }: StateResource): boolean => {
    let tree = root
    for (const step of parseAddress(module) ?? []) {
      if (!tree) return false
      tree = tree.children.get(step.name.slice('module.'.length))
      if (tree === undefined) return true
    }
    return !!tree && !tree.outline.resources.some((resource) => resource.name === name)
  }
  return (facts.stack.state?.summary?.resources ?? [])
    .filter((resource) => resource.keys.length > 0 && !isRemoteState(resource.name) && isOrphan(resource))
    .map(({ module, name }) => joinAddress(module, name))
}

function orphanFindings(upgrade: BinaryUpgrade): FindingDraft[] {
  const { facts, to } = upgrade
  const fails = facts.legacyProviders.length > 0 && holds('failsOnLegacyOrphans', to)
  const orphans = fails ? orphansOf(upgrade) : []
  if (orphans.length === 0) return []
  return [
    {
      severity: 'blocker',
      message: `Its state holds ${listOf(orphans.map((address) => `\`${address}\``))}, which its code no longer declares, with a provider address from before 0.13. ${formatRelease(to)} fails with "Provider configuration not present".`,
      remedy:
        'Apply with 0.12 first, so that the state matches the code, or run `terraform state replace-provider` for each provider.',
      evidence: stateEvidence(facts),
      fix: { kind: 'apply-before-0.13' },
    },
  ]
}

export const legacyProviders: BinaryRule = {
  id: 'legacy-providers',
  title: 'The state has provider addresses from before 0.13',
  check(upgrade) {
    const { facts, to } = upgrade
    const legacy = facts.legacyProviders
    if (!refusesProviders(facts, to)) return orphanFindings(upgrade)
    const { pinned } = facts.versions
    const skipped =
      pinned && isAtLeast(pinned.version, '0.13.0')
        ? ` The pin says ${formatRelease(pinned)}, but the state shows no apply on 0.13.`
        : ''
    return [
      {
        severity: 'blocker',
        message: `Its state has provider addresses from before 0.13 (${listOf(legacy)}), which ${formatRelease(to)} refuses at init.${skipped}`,
        remedy:
          'Apply once with 0.13.7, or run `terraform state replace-provider` for each provider. Any 0.12 can go straight to 0.13: 0.12.26 is not needed first.',
        evidence: stateEvidence(facts),
        fix: { kind: 'apply-with-0.13' },
      },
    ]
  },
}
