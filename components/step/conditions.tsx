import { Check, CircleQuestionMark, Hourglass } from 'lucide-react'
import type { ReactNode } from 'react'
import type { FleetView } from '@/lib/analysis'
import { unique } from '@/lib/common/collections'
import { plural } from '@/lib/common/text'
import type { Step } from '@/lib/planner'
import { StackLink, StackLinks } from '../stack-link'
import { Note } from '../ui/note'
import { Prose } from '../ui/prose'

interface ConditionsProps {
  view: FleetView
  step: Step
  /** In a saved plan: the waits that are not over, and the names of stacks that may have left the fleet. */
  openWaits?: Step['waitsFor']
  nameOf?(id: string): string
  /** Of each kind. A hub can wait for thousands of readers. */
  limit: number
}

/** What a step waits for, and what is not known about it. */
export function Conditions({
  view,
  step,
  openWaits: waitsFor = step.waitsFor,
  nameOf,
  limit,
}: ConditionsProps): ReactNode {
  const { gaps } = step
  const finished = step.waitsFor.filter((wait) => !waitsFor.includes(wait)).map(({ stack }) => stack)
  return (
    <>
      {waitsFor.slice(0, limit).map(({ stack, wave, why }, index) => (
        <Note key={index} icon={Hourglass}>
          Waits for <StackLink view={view} id={stack} name={nameOf?.(stack)} /> (wave {wave}): <Prose text={why} />
        </Note>
      ))}
      {waitsFor.length > limit && (
        <Note icon={Hourglass}>Waits for {plural(waitsFor.length - limit, 'more step')}.</Note>
      )}
      {finished.length > 0 && (
        <Note icon={Check} tone="success">
          No longer waits for <StackLinks view={view} ids={unique(finished)} nameOf={nameOf} />.
        </Note>
      )}
      {gaps.slice(0, limit).map(({ message }, index) => (
        <Note key={index} icon={CircleQuestionMark}>
          Gap: <Prose text={message} />
        </Note>
      ))}
      {gaps.length > limit && <Note icon={CircleQuestionMark}>{plural(gaps.length - limit, 'more gap')}.</Note>}
    </>
  )
}
