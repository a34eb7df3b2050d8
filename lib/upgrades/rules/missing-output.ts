import { outputsMissedBy } from '@/lib/analysis/missing-outputs'
import { groupBy, required } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import { inRepo } from '@/lib/fleet/evidence'
import { type FindingDraft, MAX_EVIDENCE, type Rule } from '../rule'

export const missingOutput: Rule = {
  id: 'missing-output',
  title: 'It reads an output that does not exist',
  check: ({ view, facts }) =>
    [...groupBy(outputsMissedBy(view, facts), ({ producer }) => producer).values()].map((same): FindingDraft => {
      const { producer, waiver } = required(same[0])
      const outputs = `output${same.length > 1 ? 's' : ''} ${listOf(same.map(({ use }) => `\`${use.name}\``))}`
      const when = same.every(({ isInState }) => isInState) ? ' after the next apply of that stack' : ''
      return {
        severity: 'warning',
        message: `It reads the ${outputs}, which \`${producer.name}\` does not have. It cannot be planned${when}.`,
        remedy: `Declare the ${outputs} in \`${producer.name}\`, or change this stack to do without.`,
        related: [producer.id],
        waiver,
        evidence: same.slice(0, MAX_EVIDENCE).map(({ use }) => inRepo(facts.stack.code?.repo ?? '', use)),
      }
    }),
}
