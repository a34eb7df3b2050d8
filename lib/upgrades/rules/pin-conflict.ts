import { listOf } from '@/lib/common/text'
import { inRepo } from '@/lib/fleet/evidence'
import type { Pin } from '@/lib/terraform/pins/pin'
import type { Rule } from '../rule'

function describe({ file, tool, version, spec, module }: Pin): string {
  return `\`${file}\`${module ? ` of \`${module.repo}\`` : ''} says ${tool === 'opentofu' ? 'OpenTofu ' : ''}${version ?? spec}`
}

export const pinConflict: Rule = {
  id: 'pin-conflict',
  title: 'Its pins conflict',
  findsGaps: true,
  check({
    facts: {
      stack: { code },
    },
  }) {
    if (!code?.pin || code.pinConflicts.length === 0) return []
    const pins = [code.pin, ...code.pinConflicts]
    return [
      {
        severity: 'gap',
        message: `${listOf(pins.map(describe))}. Which one runs depends on the version manager; tfleet reckons with the first.`,
        remedy: 'Make them agree, or delete all but one.',
        evidence: pins.map(({ module, ...pin }) => ({
          ...inRepo(module?.repo ?? code.repo, pin),
          module: module ? { ref: module.ref } : null,
        })),
      },
    ]
  },
}
