import type { StackAssessment } from '@/lib/upgrades/judge'
import type { Assessment } from '@/lib/upgrades/target'
import type { Verdict } from '@/lib/upgrades/verdicts'
import { gapOf, isStateUnread } from './gap'
import type { Judgement, Occurrence } from './judgement'
import { placeOf } from './places'
import type { GateScope } from './scope'

/**
 * For each verdict: the verdicts that a stack with a gap may show now, although complete evidence would give it that
 * one.
 */
const HIDDEN_BEHIND: Record<Verdict, Verdict[]> = {
  blocked: ['needs-work', 'unverified', 'done'],
  'needs-work': ['unverified', 'done'],
  unverified: [],
  ready: ['unverified'],
  done: ['unverified'],
}

/** With a base revision, a stack counts if the change gives it the verdict, or another blocker behind it. */
export function judgeVerdict(scope: GateScope, condition: Verdict, assessment: Assessment): Judgement {
  // A stack's verdict also depends on the stacks that it reads and that read it.
  const producers = scope.stacks.flatMap((facts) => facts.producers.map(({ producer }) => producer))
  const affected = new Set([...scope.stacks, ...(scope.change ? [...scope.readers(), ...producers] : [])])
  return {
    occurrences: assessment.stacks
      .filter(({ verdict, facts }) => verdict === condition && (scope.change || scope.has(facts)))
      .flatMap((stack) => occurrenceOf(scope, assessment, stack)),
    gaps: assessment.stacks
      .filter(({ verdict, facts }) => HIDDEN_BEHIND[condition].includes(verdict) && affected.has(facts))
      .flatMap(({ facts, findings }) =>
        findings
          .filter(({ rule, severity }) => severity === 'gap' || (rule === 'missing-ref' && severity === 'blocker'))
          .filter(({ rule }) => rule !== 'no-state' || isStateUnread(facts))
          .map((finding) => gapOf(facts, finding)),
      ),
  }
}

function occurrenceOf(scope: GateScope, { target }: Assessment, stack: StackAssessment): Occurrence[] {
  const { facts, verdict, findings } = stack
  const earlier = scope.earlier(facts)
  const before = scope.before && earlier && target.assess(scope.before, earlier)
  const finding =
    before?.verdict === verdict
      ? findings.find(
          ({ severity, message }) => severity === 'blocker' && !before.findings.some((old) => old.message === message),
        )
      : findings[0]
  if (before?.verdict === verdict && !finding) return []
  const related = finding?.related.map((id) => scope.view.byId.get(id) ?? null) ?? []
  return [
    {
      stack: facts.name,
      rule: null,
      message: finding?.message ?? `It is ${verdict}.`,
      remedy: '',
      details: [],
      place: placeOf(scope, { stacks: [facts, ...related], evidence: finding?.evidence }),
    },
  ]
}
