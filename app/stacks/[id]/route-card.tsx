import { Tag } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Conditions } from '@/components/step/conditions'
import { Procedure } from '@/components/step/procedure'
import { StepPills } from '@/components/step/purpose'
import { Card, Nothing } from '@/components/ui/card'
import { Disclosure } from '@/components/ui/disclosure'
import { Note } from '@/components/ui/note'
import { Prose } from '@/components/ui/prose'
import { Row, Rows } from '@/components/ui/rows'
import { VersionChange } from '@/components/version'
import { plannedRoute } from '@/lib/dashboard/stack-details'
import { backportsOf } from '@/lib/dashboard/tag-advice'
import { backportHref, stepHref } from '@/lib/dashboard/urls'
import type { SectionProps } from './section-props'

export function Route({ assessment, stack: { facts, verdict, findings } }: SectionProps): ReactNode {
  const { view, target } = assessment
  const { steps, whyUnplanned } = plannedRoute(assessment, facts.id)
  if (verdict === 'done' && steps.length === 0) return null
  const saidAbove = new Set(findings.map(({ message }) => message))
  return (
    <Card id="route" title={`Steps to ${target.text}`} hint="Its steps in the current plan.">
      <Rows>
        {steps.map((step, index) => (
          <Row key={step.id}>
            <div className="flex items-center gap-2">
              <h3 className="mr-1 font-semibold">
                <VersionChange assessment={assessment} from={step.from} to={step.to} />
              </h3>
              <StepPills step={step} />
              <Link href={stepHref(step)} className="link ml-auto whitespace-nowrap">
                Wave {step.wave}
              </Link>
            </div>
            <p>
              <Prose text={step.reason} />
            </p>
            <Conditions
              view={view}
              step={{ ...step, gaps: step.gaps.filter(({ message }) => !saidAbove.has(message)) }}
              limit={5}
            />
            {backportsOf(assessment, step).map((backport) => (
              <Note key={backport.tag} icon={Tag} tone="warning">
                First{' '}
                <Link href={backportHref(backport)} className="link underline">
                  release the backport {backport.tag}
                </Link>{' '}
                of {backport.repo}.
              </Note>
            ))}
            <Disclosure label="Changes and commands" open={index === 0 && step.waitsFor.length === 0}>
              <Procedure assessment={assessment} stack={facts.stack} step={step} />
            </Disclosure>
          </Row>
        ))}
      </Rows>
      {whyUnplanned ? (
        <Nothing>
          The plan does not upgrade it to the target. <Prose text={whyUnplanned} />
        </Nothing>
      ) : (
        steps.length === 0 && (
          <Nothing>
            The plan has no step for it: it is outside the scope that tfleet.yaml sets, or waits only for other stacks.
          </Nothing>
        )
      )}
    </Card>
  )
}
