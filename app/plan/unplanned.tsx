import type { ReactNode } from 'react'
import { StackLink } from '@/components/stack-link'
import { Card } from '@/components/ui/card'
import { Pagination } from '@/components/ui/pagination'
import { Prose } from '@/components/ui/prose'
import { Row, Rows } from '@/components/ui/rows'
import { paginate } from '@/lib/dashboard/paging'
import type { BoardProps } from './board-props'

export function Unplanned({ assessment: { view }, board: { plan, nameOf }, params }: BoardProps): ReactNode {
  const paged = paginate(plan.unplanned, params.get('page'), 25)
  return (
    <Card title="Not planned" count={paged.total} hint={`No safe order takes these stacks to ${plan.target}.`}>
      <Rows>
        {paged.items.map(({ stack, reason }) => (
          <Row key={stack}>
            <div>
              <StackLink view={view} id={stack} name={nameOf(stack)} />
            </div>
            <p>
              <Prose text={reason} />
            </p>
          </Row>
        ))}
      </Rows>
      <Pagination paged={paged} params={params} of="stacks" />
    </Card>
  )
}
