import type { PinGroup } from '@/lib/analysis/pin-groups'
import { formatNumber, listOf, plural } from '@/lib/common/text'
import { describeEvidence } from '@/lib/fleet/evidence'
import type { FileEvidence } from '@/lib/fleet/model'
import { type Fix, fixKey } from '../../fix'
import type { StackAssessment } from '../../judge'
import type { Rule } from '../../rule'
import type { BinaryUpgrade } from '../upgrade'

/** The others of its group, as each would be judged alone. */
export interface UpgradeInGroup extends BinaryUpgrade {
  own: StackAssessment
  group: GroupStanding
}

export interface GroupStanding {
  line: FileEvidence
  /** The members that are not at the target yet. */
  size: number
  withBlockers: StackAssessment[]
  /** Their code has a gap, or only their state does. */
  withCodeGaps: StackAssessment[]
  withStateGaps: StackAssessment[]
}

const MAX_NAMED_STACKS = 25

export function groupStanding({ line }: PinGroup, members: StackAssessment[]): GroupStanding {
  const behind = members.filter(({ hasReachedTarget }) => !hasReachedTarget)
  const unverified = behind.filter(({ verdict }) => verdict === 'unverified')
  return {
    line,
    size: behind.length,
    withBlockers: behind.filter(({ verdict }) => verdict === 'blocked' || verdict === 'needs-work'),
    withCodeGaps: unverified.filter(({ codeVerdict }) => codeVerdict === 'unverified'),
    // A new stack has no state that the upgrade could harm.
    withStateGaps: unverified.filter(({ facts }) => facts.stack.missingState !== 'absent'),
  }
}

function about(stacks: StackAssessment[]): { names: string; related: string[] } {
  const named = stacks.slice(0, MAX_NAMED_STACKS)
  const more = stacks.length > 3 ? [`${formatNumber(stacks.length - 3)} more`] : []
  return {
    names: listOf([...named.slice(0, 3).map(({ facts }) => `\`${facts.name}\``), ...more]),
    related: named.map(({ facts }) => facts.id),
  }
}

/** The one piece of work that clears all their blockers, if there is one. */
function commonFix(stacks: StackAssessment[]): Fix | null {
  if (stacks.length > MAX_NAMED_STACKS) return null
  const fixes = stacks.flatMap(({ findings }) =>
    findings.filter(({ severity }) => severity === 'blocker').map(({ fix }) => fix),
  )
  return new Set(fixes.map((fix) => fix && fixKey(fix))).size === 1 ? (fixes[0] ?? null) : null
}

export const sharedPin: Rule<UpgradeInGroup> = {
  id: 'shared-pin',
  title: 'Other stacks share its pin',
  orders: true,
  check({ own, group, hasReachedTarget }) {
    const { line, size, withBlockers, withCodeGaps, withStateGaps } = group
    if (hasReachedTarget || size < 2) return []
    const sharing = `\`${describeEvidence(line)}\` chooses the version for ${plural(size, 'stack')}, which can only be upgraded together`
    const evidence = [line]
    const hasNoBlocker = own.verdict === 'ready' || own.verdict === 'unverified'
    if (hasNoBlocker && withBlockers.length > 0) {
      const { names, related } = about(withBlockers)
      const remedy = `Clear the blockers of ${names} first, or give this stack a version of its own.`
      const message = `${sharing}, and ${names} cannot be yet.`
      return [{ severity: 'blocker', message, remedy, related, evidence, fix: commonFix(withBlockers) }]
    }
    const isAboutState = withCodeGaps.length === 0
    const doubted = isAboutState ? withStateGaps : withCodeGaps
    if ((isAboutState ? own.verdict : own.codeVerdict) === 'ready' && doubted.length > 0) {
      const { names, related } = about(doubted)
      const message = `${sharing}, and evidence is missing for ${names}.`
      return [{ severity: 'gap', isAboutState, message, remedy: `Close the gaps of ${names}.`, related, evidence }]
    }
    return [
      { severity: 'note', message: `${sharing}.`, remedy: 'Change that line once, and apply them all.', evidence },
    ]
  },
}
