import { inRepo } from '@/lib/fleet/evidence'
import { isFloating } from '@/lib/terraform/pins/floating'
import type { Pin } from '@/lib/terraform/pins/pin'
import type { BinaryRule } from '../upgrade'

const INSTALLERS = { atlantis: 'Atlantis', tfswitch: 'tfswitch', ci: 'Its CI job' }

function causeOf({ file, spec, resolvedBy }: Pin): string {
  if (resolvedBy) return `${INSTALLERS[resolvedBy]} installs the newest release that "${spec}" in \`${file}\` admits`
  return spec === 'latest'
    ? `\`${file}\` takes the latest release`
    : `\`${file}\` takes the newest release that fits "${spec}"`
}

export const floatingVersion: BinaryRule = {
  id: 'floating-version',
  title: 'It will upgrade by itself',
  check({ facts }) {
    const { code } = facts.stack
    if (!code?.pin || !isFloating(code.pin)) return []
    return [
      {
        severity: 'warning',
        message: `${causeOf(code.pin)}, so this stack will upgrade by itself.`,
        remedy:
          code.pin.resolvedBy === 'atlantis'
            ? 'Give its Atlantis project a `terraform_version`.'
            : 'Name one exact version there.',
        evidence: [inRepo(code.repo, code.pin)],
      },
    ]
  },
}
