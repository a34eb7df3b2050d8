import { CircleQuestionMark, Hourglass } from 'lucide-react'
import type { ReactNode } from 'react'
import type { FleetView } from '@/lib/analysis'
import { plural } from '@/lib/common/text'
import type { Step } from '@/lib/planner'
import { StackLink } from '../stack-link'
import { Note } from '../ui/note'
import { Prose } from '../ui/prose'

interface ConditionsProps {
  view: FleetView
  step: Step
  /** Of each kind. A hub can wait for thousands of readers. */
  limit: number
}

/** What a step waits for, and what is not known about it. */
export function Conditions({ view, step: { waitsFor, gaps }, limit }: ConditionsProps): ReactNode {
  return (
    <>
      {waitsFor.slice(0, limit).map(({ stack, wave, why }, index) => (
        <Note key={index} icon={Hourglass}>
          Waits for <StackLink view={view} id={stack} /> (wave {wave}): <Prose text={why} />
        </Note>
      ))}
      {waitsFor.length > limit && (
        <Note icon={Hourglass}>Waits for {plural(waitsFor.length - limit, 'more step')}.</Note>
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
