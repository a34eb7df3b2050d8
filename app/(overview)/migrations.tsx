import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Card } from '@/components/ui/card'
import { Meter } from '@/components/ui/meter'
import { Pill } from '@/components/ui/pill'
import { Row, Rows } from '@/components/ui/rows'
import { formatNumber, plural } from '@/lib/common/text'
import { type Board, countUnsafe } from '@/lib/dashboard/plan-board'
import { hrefOf } from '@/lib/dashboard/urls'

export function Migrations({ boards }: { boards: Board[] }): ReactNode {
  if (boards.length === 0) return null
  return (
    <Card title="Migrations under way">
      <Rows>
        {boards.map((board) => (
          <Migration key={board.migration?.name} board={board} />
        ))}
      </Rows>
    </Card>
  )
}

function Migration({ board }: { board: Board }): ReactNode {
  const { migration, progress, plan, waves } = board
  if (!migration || !progress) return null
  const unsafe = countUnsafe(board)
  return (
    <Row>
      <div className="flex justify-between gap-2">
        <Link href={hrefOf('/plan', { migration: migration.name, target: plan.target })} className="link font-medium">
          {migration.name}
        </Link>
        {unsafe > 0 && <Pill tone="danger">{formatNumber(unsafe)} not safe</Pill>}
      </div>
      <Meter label={migration.name} done={progress.done} total={progress.total} />
      <p className="text-xs text-muted">
        {formatNumber(progress.done)} of {plural(progress.total, 'step')} to {plan.target}; in wave{' '}
        {progress.currentWave} of {waves.length}
        {progress.gone > 0 && `; ${formatNumber(progress.gone)} left the fleet`}
      </p>
    </Row>
  )
}
