import { groupBy, required } from '@/lib/common/collections'
import type { RuleId } from '@/lib/config/rule-ids'
import { type Finding, rulesThatOrder, type StackAssessment } from '@/lib/upgrades'
import { type Impact, type Outcome, OUTCOMES, type WhatIf } from './types'

/** Gaps that name readers that the upgrade could break. */
const DOUBTED_READERS = new Set<RuleId>(['reader-may-break', 'unknown-reader', 'unresolved-read'])
const MOST_MESSAGES = 25

/**
 * Who breaks if this stack alone goes to the target. It is read off the findings, so it agrees with the verdict, except
 * that waivers count for nothing: they excuse a broken read, and do not prevent it.
 */
export function whatIf({ facts, version, findings }: StackAssessment): WhatIf {
  const readers = new Set(facts.readers.map(({ reader }) => reader.id))
  const impacts: Impact[] = []
  const doubts: string[] = []
  for (const finding of findings) {
    const { message, related, severity, waived } = finding
    const outcome = outcomeOf(finding, readers)
    if (outcome) for (const id of related) impacts.push({ id, outcome, message })
    else if ((waived?.severity ?? severity) === 'gap') doubts.push(message)
  }
  impacts.sort((a, b) => OUTCOMES.indexOf(a.outcome) - OUTCOMES.indexOf(b.outcome))
  return {
    to: version,
    impacts: [...groupBy(impacts, ({ id }) => id).values()].map(([worst], index) => ({
      ...required(worst),
      ...(index >= MOST_MESSAGES && { message: null }),
    })),
    doubts,
  }
}

function outcomeOf({ rule, severity, waived, related }: Finding, readers: ReadonlySet<string>): Outcome | null {
  const [other] = related
  const weight = waived?.severity ?? severity
  if (other === undefined) return null
  if (weight === 'gap') return DOUBTED_READERS.has(rule) ? 'may-break' : null
  if (weight !== 'blocker' || !rulesThatOrder.has(rule) || rule === 'shared-pin') return null
  if (rule === 'producer-unreadable' || !readers.has(other)) return 'unreadable'
  return rule === 'broken-read' ? 'stays-broken' : 'breaks'
}
