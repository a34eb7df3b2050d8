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
    name: ({ profile }) => profile.name,
    verdict: ({ verdict }) => verdict,
    target: () => scope.target,
    tool: ({ profile }) => profile.versions.tool,
    version: ({ profile }) => profile.versions.release?.version,
    version_basis: ({ profile }) => profile.versions.basis,
    pinned_version: ({ profile }) => profile.versions.pinned?.version,
    state_version: ({ profile }) => profile.versions.stateRelease?.version,
    repo: ({ profile }) => profile.stack.code?.repo,
    path: ({ profile }) => profile.stack.code?.path,
    variant: ({ profile }) => profile.stack.code?.variant,
    state: ({ profile: { stack } }) => stack.location && locationUrl(stack.location),
    environment: ({ profile }) => profile.environment,
    owners: ({ profile }) => joined(profile.stack.code?.owners ?? []),
    readers: ({ profile }) => edgesByProducer.get(profile.id)?.length ?? 0,
    producers: ({ profile }) => edgesByConsumer.get(profile.id)?.length ?? 0,
    blockers: rulesOf('blocker'),
    gaps: rulesOf('gap'),
    warnings: rulesOf('warning'),
    reason: (stack) => decidingFindings(stack)[0]?.message,
    remedy: (stack) => decidingFindings(stack)[0]?.remedy,
    waves: ({ profile }) => joined(scope.stepsOf(profile.id).map(({ wave }) => wave)),
    route: ({ profile }) => joined(scope.stepsOf(profile.id).map(({ to }) => to)),
    ...(scope.progress && {
      progress: ({ profile }) =>
        scope
          .stepsOf(profile.id)
          .map((step) => scope.progressOf(step)?.status)
          .join('; '),
    }),
    not_planned: ({ profile }) => unplanned.get(profile.id),
    id: ({ profile }) => profile.id,
    ...(scope.isSample && { sample: () => 'true' }),
  }
}
