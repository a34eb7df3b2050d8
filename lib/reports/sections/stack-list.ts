import type { Versions } from '@/lib/analysis'
import { unique } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import { formatRelease } from '@/lib/terraform/version'
import { type Finding, isHazard, isSaidOnce, type StackAssessment } from '@/lib/upgrades'
import { VERDICTS } from '@/lib/upgrades/verdicts'
import { code, details, heading, inline, leftOut, status, table, titled } from '../document/build'
import type { Block } from '../document/model'
import type { Scope } from '../scope'

const MAX_UNFOLDED = 30
const MAX_ROWS = 2_000

/** A version that only the state tells is a lower bound. */
export function versionLabel({ release, basis }: Pick<Versions, 'release' | 'basis'>): string {
  if (!release) return 'unknown'
  return `${basis === 'state' ? '≥\u00a0' : ''}${formatRelease(release)}`
}

/** The findings that decide the verdict, and those that are problems today whatever the verdict. */
export function decidingFindings({ verdict, findings }: StackAssessment): Finding[] {
  return findings.filter(
    (finding) => isHazard(finding) || finding.severity === (verdict === 'unverified' ? 'gap' : 'blocker'),
  )
}

/** The furthest from the target first. */
export function stackTable(scope: Scope, limit: number): Block[] {
  const { view } = scope.assessment
  const sorted = scope.stacks.toSorted((a, b) => VERDICTS.indexOf(a.verdict) - VERDICTS.indexOf(b.verdict))
  const rows = sorted.slice(0, limit).map((stack) => [
    [code(stack.facts.name)],
    [scope.assessment.target.binary ? versionLabel(stack.facts.versions) : (stack.current ?? 'unknown')],
    inline(
      status(stack.verdict),
      !view.hasBucket && stack.verdict !== stack.codeVerdict && ` (code ${stack.codeVerdict})`,
      stack.validatedBy !== null && `, validated by ${stack.validatedBy}`,
    ),
    [unique(scope.stepsOf(stack.facts.id).map(({ wave }) => wave)).join(', ')],
    [
      unique(
        decidingFindings(stack)
          .filter((finding) => !isSaidOnce(view, finding))
          .map(({ rule }) => rule),
      ).join(', '),
    ],
  ])
  return [
    ...table(['Stack', 'Version', 'Verdict', 'Waves', 'Findings'], rows),
    ...leftOut(sorted.length, limit, '`--format csv` has every stack'),
  ]
}

export function stackList(scope: Scope): Block[] {
  const { length } = scope.stacks
  const blocks = stackTable(scope, MAX_ROWS)
  return titled(
    heading(2, 'Stacks'),
    length > MAX_UNFOLDED ? details(`All ${plural(length, 'stack')}`, blocks) : blocks,
  )
}
