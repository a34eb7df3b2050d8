import type { ReactNode } from 'react'
import { Neighbourhood } from '@/components/graph/neighbourhood'
import { StackLink } from '@/components/stack-link'
import { Card } from '@/components/ui/card'
import { Pagination } from '@/components/ui/pagination'
import { Pill } from '@/components/ui/pill'
import { Version } from '@/components/version'
import { paginate } from '@/lib/dashboard/paging'
import { type Neighbour, neighboursOf } from '@/lib/dashboard/stack-details'
import type { SectionProps } from './section-props'

const STATUSES: Record<Neighbour['status'], ReactNode> = {
  broken: <Pill tone="danger">Broken today</Pill>,
  blocking: <Pill tone="warning">The upgrade breaks it</Pill>,
  doubtful: <Pill tone="accent">The upgrade may break it</Pill>,
  unknown: <Pill>Not known</Pill>,
  ok: <span className="whitespace-nowrap text-muted">Works today</span>,
}

const RELATIONS: Record<Neighbour['relation'], Record<Neighbour['kind'], string>> = {
  reader: {
    'remote-state': 'Reads this state',
    dependency: 'Depends on this unit',
    probable: 'Probably reads this state',
  },
  producer: {
    'remote-state': 'This stack reads its state',
    dependency: 'This unit depends on it',
    probable: 'This stack probably reads its state',
  },
}

export function Reads({ assessment, stack, params }: SectionProps): ReactNode {
  const { view } = assessment
  const paged = paginate(neighboursOf(view, stack), params.get('reads'), 10)
  return (
    <Card id="reads" title="Readers and producers" count={paged.total}>
      <Neighbourhood assessment={assessment} id={stack.facts.id} />
      {paged.total > 0 && (
        <table className="data-table border-t">
          <thead>
            <tr>
              <th scope="col">Stack</th>
              <th scope="col">Version</th>
              <th scope="col">Relation</th>
              <th scope="col">Seen in</th>
              <th scope="col">Status</th>
            </tr>
          </thead>
          <tbody>
            {paged.items.map(({ id, relation, kind, release, status, seenIn }) => (
              <tr key={`${id} ${relation} ${kind}`}>
                <th scope="row">
                  <StackLink view={view} id={id} />
                </th>
                <td>
                  <Version assessment={assessment} of={release} />
                </td>
                <td className="whitespace-nowrap">{RELATIONS[relation][kind]}</td>
                <td className="whitespace-nowrap text-muted">{seenIn.join(', ')}</td>
                <td>{STATUSES[status]}</td>
              </tr>
            ))}
          </tbody>
        </table>
      )}
      <Pagination paged={paged} params={params} of="readers and producers" name="reads" anchor="reads" />
    </Card>
  )
}
