import { TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import type { FleetView } from '@/lib/analysis'
import type { Stack } from '@/lib/fleet/model'
import type { Action, Instruction, Step } from '@/lib/planner'
import type { Assessment } from '@/lib/upgrades'
import { AllObjects } from '../all-objects'
import { EvidenceLink } from '../evidence'
import { CodeBlock } from '../ui/code-block'
import { Disclosure } from '../ui/disclosure'
import { Note } from '../ui/note'
import { Prose } from '../ui/prose'

/** How to carry out one step, and how to undo it. */
export function Procedure({
  assessment,
  stack,
  step,
}: {
  assessment: Assessment
  stack: Stack
  step: Step
}): ReactNode {
  const { view, target } = assessment
  const { instructions, rollback } = target.procedure(stack, step)
  const changes = <Actions view={view} actions={step.actions} />
  return (
    <>
      <Instructions instructions={instructions} changes={changes} />
      {rollback.length > 0 && (
        <Disclosure label="To roll back">
          <Instructions instructions={rollback} />
        </Disclosure>
      )}
    </>
  )
}

function Instructions({ instructions, changes }: { instructions: Instruction[]; changes?: ReactNode }): ReactNode {
  return (
    <ol className="flex list-decimal flex-col gap-2.5 pl-5 marker:text-muted">
      {instructions.map(({ text, commands, makesChanges }, index) => (
        <li key={index} className="space-y-1 pl-0.5">
          <p>
            <Prose text={text} />
          </p>
          {makesChanges && changes}
          {commands.length > 0 && <CodeBlock text={commands.join('\n')} />}
        </li>
      ))}
    </ol>
  )
}

/** With a view, each action shows the line that it changes. */
export function Actions({ view, actions }: { view?: FleetView; actions: readonly Action[] }): ReactNode {
  return (
    <ul className="list-disc space-y-1 pl-4.5 wrap-anywhere marker:text-muted">
      {actions.map((action, index) => (
        <li key={index}>
          <Prose text={action.text} />{' '}
          {view && action.evidence && <EvidenceLink view={view} evidence={action.evidence} />}
          {action.kind === 'module' &&
            action.warnings.map((warning) => (
              <Note key={warning} icon={TriangleAlert} tone={action.destroys ? 'danger' : 'warning'}>
                <Prose text={warning} />
              </Note>
            ))}
          {action.kind === 'module' && <AllObjects addresses={action.lost} text={action.text} />}
        </li>
      ))}
    </ul>
  )
}
