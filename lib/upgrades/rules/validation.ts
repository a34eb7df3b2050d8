import { groupBy } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import type { FileEvidence } from '@/lib/fleet/model'
import { type Diagnostic, INCONCLUSIVE, type Validation } from '@/lib/fleet/validation'
import { type FindingDraft, MAX_EVIDENCE, type Rule } from '../rule'
import { standingOf } from '../verification'

export function evidenceOfDiagnostic(repo: string, { at }: Pick<Diagnostic, 'at'>): FileEvidence[] {
  if (!at) return []
  const { module, file, line } = at
  return [{ kind: 'file', repo: module?.repo ?? repo, module: module && { ref: module.ref }, file, line }]
}

function refusals(repo: string, { binary, target, diagnostics }: Validation): FindingDraft[] {
  const groups = diagnostics.length > 0 ? [...groupBy(diagnostics, ({ summary }) => summary)] : [[null, []] as const]
  return groups.map(([summary, same]) => {
    const addresses = [...new Set(same.flatMap(({ address }) => (address ? `\`${address}\`` : [])))]
    const where = addresses.length > 0 ? ` in ${listOf(addresses, 3)}` : ''
    const code = binary === target ? 'the code' : 'the upgraded code'
    return {
      severity: 'blocker',
      message: `${binary} refused ${code}${where}${summary ? `: "${summary}"` : ''}.`,
      remedy: 'Run `tfleet verify` for this stack to read the whole message. Change the code, and verify it again.',
      evidence: same.flatMap((each) => evidenceOfDiagnostic(repo, each)).slice(0, MAX_EVIDENCE),
      fix: { kind: 'fix-refusal', binary, summary },
    }
  })
}

export const validation: Rule = {
  id: 'validation',
  title: 'What the real binary said of the code',
  check({ facts, verification }) {
    const { current, lapsed } = standingOf(facts, verification)
    if (lapsed) {
      const wasRefused = lapsed.result === 'refused'
      return [
        {
          severity: wasRefused ? 'warning' : 'note',
          message: `${lapsed.binary} ${wasRefused ? 'refused' : 'validated'} the code on ${lapsed.verifiedAt.slice(0, 10)}. The code or the binary has changed since, so that evidence has lapsed.`,
          remedy: 'Run `tfleet verify` again.',
        },
      ]
    }
    if (current?.result === 'refused') return refusals(facts.stack.code?.repo ?? '', current)
    if (current?.result !== 'inconclusive') return []
    return [
      {
        severity: 'note',
        message: `${current.binary} neither validated nor refused the code: ${INCONCLUSIVE[current.reason ?? 'binary']}.`,
        remedy: 'Run `tfleet verify` for this stack to read the cause.',
      },
    ]
  },
}
