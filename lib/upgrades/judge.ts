import type { StackFacts } from '@/lib/analysis/stack-facts'
import type { Release } from '@/lib/terraform/version'
import type { Finding } from './finding'
import type { Rule, Upgrade } from './rule'
import { SEVERITIES, type Verdict } from './verdicts'
import { waiverOf, withWaiver } from './waivers'

export interface StackAssessment {
  facts: StackFacts
  /** The stack's version of what the target names. */
  current: string | null
  /** The target's version or, for a stack that has reached it, its own. */
  version: string
  hasReachedTarget: boolean
  /** The release that runs the stack after the upgrade. */
  destination: Release
  verdict: Verdict
  /** Reads that are broken today first, then by severity. */
  findings: Finding[]
}

/** Runs the rules and applies the waivers. The verdict means the same for every kind of target. */
export function judge<UseInStack extends Upgrade>(
  upgrade: UseInStack,
  rules: readonly Rule<UseInStack>[],
): StackAssessment {
  const { view, facts, current, version, hasReachedTarget, to } = upgrade
  const findings: Finding[] = []
  let waitsForAnother = false
  for (const rule of rules) {
    for (const draft of rule.check(upgrade)) {
      const { severity, message, remedy, related = [], addresses = [], evidence = [], fix = null } = draft
      const found = { rule: rule.id, severity, message, remedy, related, addresses, evidence, fix, waived: null }
      const finding = withWaiver(found, draft.waiver ?? waiverOf(view, facts, found))
      waitsForAnother ||= !!rule.orders && finding.severity === 'blocker'
      findings.push(finding)
    }
  }
  findings.sort((a, b) => rankOf(a) - rankOf(b))
  const verdict = waitsForAnother ? 'blocked' : ownVerdict(findings, upgrade)
  return { facts, current, version, hasReachedTarget, destination: to, verdict, findings }
}

function rankOf({ rule, severity, waived }: Finding): number {
  return rule === 'broken-read' && !waived ? -1 : SEVERITIES.indexOf(severity)
}

function ownVerdict(findings: Finding[], { hasReachedTarget, isApplied }: Upgrade): Verdict {
  if (findings.some(({ severity }) => severity === 'blocker')) return 'needs-work'
  const gaps = findings.filter(({ severity }) => severity === 'gap')
  if (!hasReachedTarget) return gaps.length > 0 ? 'unverified' : 'ready'
  // Unread code may refuse the pinned version, unless the state shows an apply with it.
  const hasUnreadCode = gaps.some(({ rule }) => rule === 'unreadable-code' || rule === 'unread-module')
  return hasUnreadCode && !isApplied ? 'unverified' : 'done'
}
