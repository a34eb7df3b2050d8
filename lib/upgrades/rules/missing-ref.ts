import type { FleetView } from '@/lib/analysis/fleet-view'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { groupBy, required } from '@/lib/common/collections'
import type { Release } from '@/lib/terraform/version'
import { type FindingDraft, MAX_EVIDENCE, type Rule } from '../rule'

/** For the plan, which follows waivers. */
export function hasMissingRef({ modules }: FleetView, facts: StackFacts, release: Release): boolean {
  const code = facts.waives('missing-ref') ? null : facts.codeFor(release.tool)
  return !!code?.unreadModules().some(({ link }) => modules.lacksRef(link))
}

export const missingRef: Rule = {
  id: 'missing-ref',
  title: 'A module’s ref does not exist',
  check({ view, code }) {
    const calls = code?.unreadModules().filter(({ link }) => view.modules.lacksRef(link)) ?? []
    return [...groupBy(calls, ({ link }) => `${link.repo}\n${link.ref}`).values()].map((same): FindingDraft => {
      const { repo, ref, problem } = required(same[0]).link
      return {
        severity: 'blocker',
        message: `\`init\` cannot install the module \`${repo}\`: ${problem?.replace(/\.$/, '')}.`,
        remedy: 'Use a ref that exists, or release this one.',
        evidence: same.slice(0, MAX_EVIDENCE).map(({ evidence }) => evidence),
        fix: { kind: 'release-module-ref', repo: required(repo), ref },
      }
    })
  },
}
