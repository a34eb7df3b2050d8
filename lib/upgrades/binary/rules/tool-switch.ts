import { type FindingDraft, stateEvidence } from '../../rule'
import type { BinaryRule } from '../upgrade'

export const toolSwitch: BinaryRule = {
  id: 'tool-switch',
  title: 'The stack switches between Terraform and OpenTofu',
  check({ facts, code, to }) {
    const from = facts.versions.release?.tool
    if (!from || from === to.tool) return []
    const findings: FindingDraft[] = [
      {
        severity: to.tool === 'opentofu' ? 'note' : 'warning',
        message:
          to.tool === 'opentofu'
            ? 'OpenTofu installs providers from its own registry, and its first apply rewrites their addresses in state.'
            : 'Its state names providers on OpenTofu’s registry, which Terraform’s `init` must then install too.',
        remedy:
          'Keep each provider at its locked version: copy its entry in the lock file to the other registry, as the step’s commands do. Then run a plain `init`, and commit the lock file.',
        evidence: stateEvidence(facts),
      },
    ]
    const bareRemovals = code?.all('features').filter(({ feature }) => feature === 'removed-without-lifecycle') ?? []
    if (bareRemovals.length === 0) return findings
    return findings.concat({
      severity: 'warning',
      message: 'A `removed` block with no `lifecycle` destroys on Terraform, and only forgets on OpenTofu.',
      remedy: 'Apply it before the switch, or say `destroy = true` or `false`.',
      evidence: bareRemovals.map(({ evidence }) => evidence),
    })
  },
}
