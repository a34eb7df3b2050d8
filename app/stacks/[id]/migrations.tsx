import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { StepStatus } from '@/components/step/status'
import { Card } from '@/components/ui/card'
import { Pill } from '@/components/ui/pill'
import { Row, Rows } from '@/components/ui/rows'
import { type Board, savedStepsOf } from '@/lib/dashboard/plan-board'
import { stepHref } from '@/lib/dashboard/urls'
import { unsafeLabel } from '@/lib/planner'

/** The team follows a saved plan, whose wave numbers can differ from those of the route. */
export function Migrations({ boards, id }: { boards: Board[]; id: string }): ReactNode {
  return boards.map((board) => {
    const { migration } = board
    const steps = savedStepsOf(board, id)
    if (!migration || steps.length === 0) return null
    return (
      <Card key={migration.name} title={`Migration: ${migration.name}`}>
        <Rows>
          {steps.map((progress) => (
            <Row
              key={`${progress.step.wave} ${progress.step.id}`}
              aside={
                progress.warnings.length > 0 ? (
                  <Pill tone="danger">{unsafeLabel(progress)}</Pill>
                ) : (
                  <StepStatus progress={progress} />
                )
              }
            >
              <Link
                href={stepHref(progress.step, { migration: migration.name, target: migration.plan.target })}
                className="link"
              >
                Wave {progress.step.wave}, to {progress.step.to}
              </Link>
            </Row>
          ))}
        </Rows>
      </Card>
    )
  })
}
