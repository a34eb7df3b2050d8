import type { StackAssessment } from '@/lib/readiness/assess'
import type { Finding } from '@/lib/readiness/types'
import { formatRelease } from '@/lib/terraform/version'

export const DESTRUCTIVE_RULES = ['pending-destroy', 'stranded-objects']

export interface NextAction {
  /** A few words, for a table. */
  short: string
  full: string
  /** The finding that decides the verdict, if one does. */
  cause: Finding | null
  /** What is wrong today, and must not hide behind a good verdict. */
  hazard: Finding | null
}

export function nextActionOf({ verdict, findings, destination }: StackAssessment): NextAction {
  const deciding = verdict === 'unverified' ? 'gap' : 'blocker'
  const cause = findings.find(({ severity }) => severity === deciding) ?? null
  const hazard =
    [...DESTRUCTIVE_RULES, 'broken-read']
      .map((id) => findings.find(({ rule, waived }) => rule === id && !waived))
      .find((finding) => finding && finding.rule !== cause?.rule) ?? null
  if (cause) return { short: cause.fix?.title ?? cause.remedy, full: cause.remedy, cause, hazard }
  const version = formatRelease(destination)
  return verdict === 'done'
    ? { short: '', full: `It runs ${version}, and has no blocker there.`, cause, hazard }
    : { short: 'Change the pin and apply', full: `Change the pin to ${version} and apply.`, cause, hazard }
}
