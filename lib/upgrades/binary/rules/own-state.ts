import { holds } from '@/lib/terraform/compatibility/boundaries'
import { formatRelease } from '@/lib/terraform/version'
import { type FindingDraft, stateEvidence } from '../../rule'
import type { BinaryRule } from '../upgrade'
import { causeOf, RENAME_WITH_0_11 } from './read-findings'

export const ownState: BinaryRule = {
  id: 'own-state',
  title: 'The target could not load the stack’s own state',
  check({ facts, to }) {
    const { stack } = facts
    const findings: FindingDraft[] = []
    const evidence = stateEvidence(facts)
    const failure = facts.failureOnOwnState(to)
    if (failure) {
      const { rule, fix } = failure
      const remedy =
        rule === 'encryption'
          ? 'Decrypt the state with OpenTofu first, or stay on OpenTofu.'
          : rule === 'unconvertible-state'
            ? RENAME_WITH_0_11
            : `Use ${fix ? formatRelease(fix) : 'the release that wrote it'} or later.`
      findings.push({
        severity: 'blocker',
        message: `${formatRelease(to)} cannot load this stack’s own state: it fails on ${causeOf(rule)}.`,
        remedy,
        evidence,
      })
    }
    if (stack.state?.summary?.usesProviderForEach && !holds('loadsProviderForEach', to)) {
      findings.push({
        severity: 'blocker',
        message: `Its state has resources whose provider uses for_each. ${formatRelease(to)} drops them on load, with no error, and plans to create them again.`,
        remedy: 'Move those resources to providers without for_each and apply, with OpenTofu 1.9 or later.',
        evidence,
      })
    }
    return findings
  },
}
