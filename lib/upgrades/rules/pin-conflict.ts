import { listOf } from '@/lib/common/text'
import { inRepo } from '@/lib/fleet/evidence'
import type { Pin } from '@/lib/terraform/pins/pin'
import type { Rule } from '../rule'

function describe({ kind, file, line, tool, version, spec, module }: Pin): string {
  // One workflow can hold several jobs.
  const place = `\`${kind === 'ci' ? `${file}:${line}` : file}\`${module ? ` of \`${module.repo}\`` : ''}`
  const said = version ?? spec
  if (!said) return `${place} takes its version from outside the repo`
  return `${place} says ${tool === 'opentofu' ? 'OpenTofu ' : ''}${said}`
}

export const pinConflict: Rule = {
  id: 'pin-conflict',
  title: 'Version pins conflict',
  findsGaps: true,
  check({
    facts: {
      stack: { code },
    },
  }) {
    if (!code?.pin || code.pinConflicts.length === 0) return []
    const pins = [code.pin, ...code.pinConflicts]
    const cause = pins.some(({ kind }) => kind === 'ci') ? 'who runs the stack' : 'the version manager'
    return [
      {
        severity: 'gap',
        message: `${listOf(pins.map(describe))}. Which one runs depends on ${cause}; tfleet assumes the first.`,
        remedy: 'Make them agree, or delete all but one.',
        evidence: pins.map(({ module, ...pin }) => ({
          ...inRepo(module?.repo ?? code.repo, pin),
          module: module ? { ref: module.ref } : null,
        })),
      },
    ]
  },
}
