import { required, unique } from '@/lib/common/collections'
import { stateOfStep, type StepProgress } from '@/lib/planner'
import { locationUrl } from '@/lib/terraform/state/location'
import type { StackAssessment } from '@/lib/upgrades'
import type { Severity } from '@/lib/upgrades/verdicts'
import { type Cell, printCsv } from './document/csv'
import type { Scope } from './scope'
import { decidingFindings } from './sections/stack-list'

/** One row a stack. Where a cell holds several values, a semicolon stands between them. */
export function csvReport(scope: Scope): string {
  const columns = Object.entries(columnsOf(scope))
  const rows = scope.stacks.map((stack) => columns.map(([, cellOf]) => cellOf(stack)))
  return printCsv(
    columns.map(([name]) => name),
    rows,
  )
}

function columnsOf(scope: Scope): Record<string, (stack: StackAssessment) => Cell> {
  const { view } = scope.assessment
  const unplanned = new Map(scope.unplanned.map(({ stack, reason }) => [stack, reason]))
  const joined = (values: readonly Cell[]): string => unique(values).join('; ')
  const rulesOf =
    (severity: Severity) =>
    ({ findings }: StackAssessment): string =>
      joined(findings.filter((finding) => finding.severity === severity).map(({ rule }) => rule))
  const eachStep =
    (cellOf: (progress: StepProgress) => string) =>
    ({ facts }: StackAssessment): string =>
      scope
        .stepsOf(facts.id)
        .map((step) => cellOf(required(scope.progressOf(step))))
        .join('; ')
  return {
    name: ({ facts }) => facts.name,
    verdict: ({ verdict }) => verdict,
    target: () => scope.target,
    tool: ({ facts }) => facts.versions.tool,
    version: ({ facts }) => facts.versions.release?.version,
    version_basis: ({ facts }) => facts.versions.basis,
    pinned_version: ({ facts }) => facts.versions.pinned?.version,
    state_version: ({ facts }) => facts.versions.stateRelease?.version,
    repo: ({ facts }) => facts.stack.code?.repo,
    path: ({ facts }) => facts.stack.code?.path,
    variant: ({ facts }) => facts.stack.code?.variant,
    state: ({ facts: { stack } }) => stack.location && locationUrl(stack.location),
    environment: ({ facts }) => facts.environment,
    owners: ({ facts }) => joined(view.ownersOf(facts.id)),
    readers: ({ facts }) => view.edgesOf(facts.id, 'producer').length + facts.partnerReads.length,
    producers: ({ facts }) => view.edgesOf(facts.id, 'consumer').length,
    blockers: rulesOf('blocker'),
    gaps: rulesOf('gap'),
    warnings: rulesOf('warning'),
    reason: (stack) => decidingFindings(stack)[0]?.message,
    remedy: (stack) => decidingFindings(stack)[0]?.remedy,
    waves: ({ facts }) => joined(scope.stepsOf(facts.id).map(({ wave }) => wave)),
    route: ({ facts }) => joined(scope.stepsOf(facts.id).map(({ to }) => to)),
    ...(scope.progress && {
      progress: eachStep(({ status }) => status),
    }),
    not_planned: ({ facts }) => unplanned.get(facts.id),
    id: ({ facts }) => facts.id,
    code_verdict: ({ codeVerdict }) => codeVerdict,
    current: ({ current }) => current,
    ...(scope.progress && { step_state: eachStep(stateOfStep) }),
    validated_by: ({ validatedBy }) => validatedBy,
    ...(scope.isSample && { sample: () => 'true' }),
  }
}
