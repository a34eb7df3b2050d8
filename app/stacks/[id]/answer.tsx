import clsx from 'clsx'
import type { ReactNode } from 'react'
import { StackLink } from '@/components/stack-link'
import { Callout } from '@/components/ui/callout'
import { Prose } from '@/components/ui/prose'
import { VERDICT_LOOKS, VerdictIcon } from '@/components/verdict'
import { VersionChange } from '@/components/version'
import { plural } from '@/lib/common/text'
import { nextActionOf } from '@/lib/dashboard/next-action'
import { plannedRoute } from '@/lib/dashboard/stack-details'
import { ruleTitle, stackOfFix } from '@/lib/upgrades'
import { VERDICT_MEANINGS } from '@/lib/upgrades/verdicts'
import type { SectionProps } from './section-props'

/** The verdict and the next action. */
export function Answer({ assessment, stack }: SectionProps): ReactNode {
  const { view } = assessment
  const { verdict, facts, current, version } = stack
  const { label, text, tint } = VERDICT_LOOKS[verdict]
  const { full, cause, hazard, further } = nextActionOf(stack)
  const [step] = plannedRoute(assessment, facts.id).steps
  const waived = stack.findings.filter(
    ({ waived }) => waived?.severity === 'blocker' || waived?.severity === 'gap',
  ).length
  const fixedOn = cause?.fix && stackOfFix(cause.fix)
  const elsewhere = fixedOn !== facts.id && fixedOn
  return (
    <>
      <section
        aria-label="Verdict"
        className="grid grid-cols-[22rem_minmax(0,1fr)] overflow-clip rounded-lg border bg-surface"
      >
        <div className={clsx('flex flex-col gap-1 px-4 py-3', tint)}>
          <div className="flex items-center justify-between gap-3">
            <h2 className={clsx('flex items-center gap-2 text-lg font-semibold whitespace-nowrap', text)}>
              <VerdictIcon verdict={verdict} size={20} />
              {label}
            </h2>
            {current !== version && <VersionChange assessment={assessment} from={current} to={version} />}
          </div>
          <p>{VERDICT_MEANINGS[verdict]}</p>
          {stack.validatedBy && <p className="font-medium">{`Its code was validated by ${stack.validatedBy}.`}</p>}
        </div>
        <div className="flex flex-col gap-1 px-5 py-3 wrap-anywhere">
          <h2 className="text-xs font-medium text-muted">Next action</h2>
          <p className="text-[15px] leading-6 font-medium">
            <Prose text={full} />
          </p>

          <p className="text-muted empty:hidden">
            {elsewhere && view.byId.has(elsewhere) && (
              <>
                See <StackLink view={view} id={elsewhere} />.{' '}
              </>
            )}
            {further > 0 &&
              `${plural(further, `more ${cause?.severity} follows`, `more ${cause?.severity}s follow`)} below. `}
            {waived > 0 && `This verdict depends on ${plural(waived, 'waiver')}. `}
            {step && (
              <>
                <a href="#route" className="link">
                  Its first step
                </a>{' '}
                is to {step.to}, in wave {step.wave} of the current plan.
              </>
            )}
          </p>
        </div>
      </section>
      {hazard && (
        <Callout tone="danger">
          <p className="font-semibold">{ruleTitle(hazard.rule)}</p>
          <p>
            <Prose text={hazard.remedy} />
          </p>
        </Callout>
      )}
    </>
  )
}
