import { type MissingProducer, missingProducersOf } from '@/lib/analysis/missing-producers'
import type { FindingDraft, Rule } from '../rule'

export function describeMissingProducer({ kind, target }: MissingProducer): Pick<FindingDraft, 'message' | 'remedy'> {
  return kind === 'unit'
    ? {
        message: `It depends on \`${target}\`, where there is no unit.`,
        remedy: 'Correct the path, or delete the dependency.',
      }
    : {
        message: `It reads \`${target}\`, which is not in the bucket, and which no scanned code writes.`,
        remedy: 'Correct the key, or delete the read. If another repo is about to write that state, apply it first.',
      }
}

export const missingProducer: Rule = {
  id: 'missing-producer',
  title: 'It reads a state or a unit that does not exist',
  check: ({ view, facts }) =>
    missingProducersOf(view, facts)
      .filter(({ isCertain }) => isCertain)
      .map((missing) => ({
        severity: 'warning',
        ...describeMissingProducer(missing),
        evidence: missing.evidence ? [missing.evidence] : [],
      })),
}
