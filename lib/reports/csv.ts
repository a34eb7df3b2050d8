import { stringify } from 'csv-stringify/sync'
import { unique } from '@/lib/common/collections'
import { locationUrl } from '@/lib/terraform/state/location'
import type { StackAssessment } from '@/lib/upgrades'
import type { Severity } from '@/lib/upgrades/verdicts'
import { visible } from './document/model'
import type { Scope } from './scope'
import { decidingFindings } from './sections/stack-list'

type Cell = string | number | null | undefined

/** One row a stack. Where a cell holds several values, a semicolon stands between them. */
export function csvReport(scope: Scope): string {
  const columns = Object.entries(columnsOf(scope))
  const rows = scope.stacks.map((stack) => columns.map(([, cellOf]) => visible(String(cellOf(stack) ?? ''))))
  return stringify([columns.map(([name]) => name), ...rows], {
    escape_formulas: true,
    // Where the list separator is a semicolon, a spreadsheet would start a new cell after a bare one.
    quoted_match: ';',
    record_delimiter: 'windows',
  })
}

function columnsOf(scope: Scope): Record<string, (stack: StackAssessment) => Cell> {
  const { edgesByConsumer, edgesByProducer } = scope.assessment.view
  const unplanned = new Map(scope.unplanned.map(({ stack, reason }) => [stack, reason]))
  const joined = (values: readonly Cell[]): string => unique(values).join('; ')
  const rulesOf =
    (severity: Severity) =>
    ({ findings }: StackAssessment): string =>
      joined(findings.filter((finding) => finding.severity === severity).map(({ rule }) => rule))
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
    owners: ({ facts }) => joined(facts.stack.code?.owners ?? []),
    readers: ({ facts }) => edgesByProducer.get(facts.id)?.length ?? 0,
    producers: ({ facts }) => edgesByConsumer.get(facts.id)?.length ?? 0,
    blockers: rulesOf('blocker'),
    gaps: rulesOf('gap'),
    warnings: rulesOf('warning'),
    reason: (stack) => decidingFindings(stack)[0]?.message,
    remedy: (stack) => decidingFindings(stack)[0]?.remedy,
    waves: ({ facts }) => joined(scope.stepsOf(facts.id).map(({ wave }) => wave)),
    route: ({ facts }) => joined(scope.stepsOf(facts.id).map(({ to }) => to)),
    ...(scope.progress && {
      progress: ({ facts }) =>
        scope
          .stepsOf(facts.id)
          .map((step) => scope.progressOf(step)?.status)
          .join('; '),
    }),
    not_planned: ({ facts }) => unplanned.get(facts.id),
    id: ({ facts }) => facts.id,
    code_verdict: ({ codeVerdict }) => codeVerdict,
    current: ({ current }) => current,
    ...(scope.isSample && { sample: () => 'true' }),
  }
}
