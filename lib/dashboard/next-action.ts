import { type Finding, fixTitle, hazardFindings, type StackAssessment } from '@/lib/upgrades'

export interface NextAction {
  /** A few words, for a table. */
  short: string
  full: string
  /** The finding that decides the verdict, if one does. */
  cause: Finding | null
  /** How many more findings are as severe as the cause. */
  further: number
  /** A problem that exists today, which is shown whatever the verdict. */
  hazard: Finding | null
}

export function nextActionOf(stack: StackAssessment): NextAction {
  const { verdict, findings, version } = stack
  const deciding = verdict === 'unverified' ? 'gap' : 'blocker'
  const [cause = null, ...others] = findings
    .filter(({ severity }) => severity === deciding)
    .sort((a, b) => Number(a.isAboutState) - Number(b.isAboutState))
  const further = others.length
  const hazard = hazardFindings(stack).find(({ rule }) => rule !== cause?.rule) ?? null
  if (cause)
    return {
      short: cause.fix ? fixTitle(cause.fix, { isShort: true }) : cause.remedy,
      full: cause.remedy,
      cause,
      further,
      hazard,
    }
  return verdict === 'done'
    ? { short: '', full: `It runs ${version}, and has no blocker there.`, cause, further, hazard }
    : { short: 'Change the pin and apply', full: `Change the pin to ${version} and apply.`, cause, further, hazard }
}
