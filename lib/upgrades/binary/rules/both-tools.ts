import { inRepo } from '@/lib/fleet/evidence'
import { toolName } from '@/lib/terraform/version'
import type { BinaryRule } from '../upgrade'

export const bothTools: BinaryRule = {
  id: 'both-tools',
  title: 'Its repo pins both tools, and Terragrunt may run the wrong one',
  check({ view, facts }) {
    const { code } = facts.stack
    const pins = (code?.toolPins && view.pinnedTools.get(code.repo)) ?? []
    if (!code || pins.length < 2) return []
    const judged = code.tool ? ` tfleet judges it as ${toolName(code.tool)}, by its pin.` : ''
    return [
      {
        severity: 'warning',
        message: `Its repo pins both Terraform and OpenTofu, and Terragrunt runs OpenTofu whenever that is on the PATH.${judged}`,
        remedy: 'Set `terraform_binary`. If your runs set `TG_TF_PATH`, give it under `env` in tfleet.yaml.',
        evidence: pins.map((pin) => inRepo(code.repo, code.toolPins?.find(({ tool }) => tool === pin.tool) ?? pin)),
      },
    ]
  },
}
