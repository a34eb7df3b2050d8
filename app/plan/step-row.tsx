import clsx from 'clsx'
import { ChevronDown, ChevronUp, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { StackLink, StackLinks } from '@/components/stack-link'
import { Conditions } from '@/components/step/conditions'
import { Actions, Procedure } from '@/components/step/procedure'
import { StepPills } from '@/components/step/purpose'
import { StepStatus } from '@/components/step/status'
import { Note } from '@/components/ui/note'
import { Prose } from '@/components/ui/prose'
import { VersionChange } from '@/components/version'
import { plural } from '@/lib/common/text'
import type { BoardStep } from '@/lib/dashboard/plan-board'
import { hrefOf } from '@/lib/dashboard/urls'
import { isOpen as isOpenStep, unsafeLabel } from '@/lib/planner'
import type { Assessment } from '@/lib/upgrades'

const LINES = { closed: 2, open: 50 }

interface StepRowProps {
  assessment: Assessment
  entry: BoardStep
  params: URLSearchParams
  page: number
  nameOf(id: string): string
}

export function StepRow({
  assessment,
  entry: { step, name, progress, clearsWayFor },
  params,
  page,
  nameOf,
}: StepRowProps): ReactNode {
  const { view } = assessment
  const stack = view.byId.get(step.stack)?.stack
  const isOpen = params.get('step') === step.id
  const limit = isOpen ? LINES.open : LINES.closed
  const warnings = progress?.warnings ?? []
  const changes = step.actions.filter(({ kind }) => kind !== 'pin')
  const Chevron = isOpen ? ChevronUp : ChevronDown
  return (
    <li
      id={isOpen ? 'step' : undefined}
      className={clsx(
        'flex flex-col gap-1 px-4 py-2.5 wrap-anywhere',
        isOpen && 'shadow-[inset_2px_0_var(--color-accent)]',
      )}
    >
      <div className="flex items-start gap-3">
        <div className="flex flex-1 flex-wrap items-center gap-x-3 gap-y-1">
          {progress && <StepStatus progress={progress} />}
          <span className="min-w-64">
            <StackLink view={view} id={step.stack} name={name} />
          </span>
          <VersionChange assessment={assessment} from={step.from} to={step.to} />
          <StepPills step={step} />
        </div>
        {stack && (
          <Link
            href={hrefOf('', { step: isOpen ? null : step.id, page }, params)}
            scroll={false}
            aria-expanded={isOpen}
            aria-label={`Commands for ${name}`}
            className="flex shrink-0 items-center gap-1 text-muted hover:text-ink"
          >
            Commands <Chevron size={14} aria-hidden />
          </Link>
        )}
      </div>
      {warnings.slice(0, limit).map((warning, index) => (
        <Note key={index} icon={TriangleAlert} tone="danger">
          {progress && unsafeLabel(progress)}: <Prose text={warning} />
        </Note>
      ))}
      {warnings.length > limit && (
        <Note icon={TriangleAlert} tone="danger">
          {plural(warnings.length - limit, 'more warning')}.
        </Note>
      )}
      <p className="text-muted">
        <Prose text={step.reason} />{' '}
        {clearsWayFor.length > 0 && isOpenStep(progress) && (
          <>
            <StackLinks view={view} ids={clearsWayFor} nameOf={nameOf} /> {clearsWayFor.length === 1 ? 'waits' : 'wait'}{' '}
            for it.
          </>
        )}
      </p>
      {step.group && (
        <p>
          <Link href={hrefOf('', { q: step.group, page: null }, params)} className="link">
            See the stacks of {step.group}
          </Link>
        </p>
      )}
      {(isOpen || !progress?.isDone) && (
        <Conditions
          view={view}
          step={{ ...step, gaps: (progress ?? step).gaps }}
          openWaits={progress?.openWaits}
          nameOf={nameOf}
          limit={limit}
        />
      )}
      {isOpen && stack ? (
        <div className="mt-2 flex flex-col gap-2">
          <Procedure assessment={assessment} stack={stack} step={step} />
        </div>
      ) : (
        changes.length > 0 && !progress?.isDone && <Actions actions={changes} />
      )}
    </li>
  )
}
