import type { ReactNode } from 'react'
import { AllObjects } from '@/components/all-objects'
import { CauseLink } from '@/components/finding-message'
import { Remedy } from '@/components/remedy'
import { StackLink } from '@/components/stack-link'
import { Card, Nothing } from '@/components/ui/card'
import { Pagination } from '@/components/ui/pagination'
import { Pill } from '@/components/ui/pill'
import { Prose } from '@/components/ui/prose'
import { Row, Rows } from '@/components/ui/rows'
import { type FleetView, type Hazard, isLoss } from '@/lib/analysis'
import { hasNoCode, hazardsOf } from '@/lib/dashboard/overview'
import { paginate } from '@/lib/dashboard/paging'
import { formatRelease } from '@/lib/terraform/version'
import { type Assessment, findingsOfHazard } from '@/lib/upgrades'

export function Hazards({ assessment, params }: { assessment: Assessment; params: URLSearchParams }): ReactNode {
  const { view } = assessment
  const paged = paginate(hazardsOf(view), params.get('hazards'), 4)
  return (
    <Card id="hazards" title="Broken or at risk today" count={paged.total}>
      {paged.total === 0 && (
        <Nothing>
          No known read is broken{hasNoCode(view) ? '' : ', and no pending apply is known to destroy anything'}.
        </Nothing>
      )}
      <Rows>
        {paged.items.map((hazard, index) => (
          <HazardRow key={index} view={view} hazard={hazard} />
        ))}
      </Rows>
      <Pagination paged={paged} params={params} of="hazards" name="hazards" anchor="hazards" />
    </Card>
  )
}

function HazardRow({ view, hazard }: { view: FleetView; hazard: Hazard }): ReactNode {
  if (hazard.kind !== 'broken-read')
    return findingsOfHazard(view, hazard).map(({ message, remedy, addresses = [] }) => (
      <Row key={message} lead={<Pill tone="danger">{isLoss(hazard) ? 'Can destroy' : 'Broken read'}</Pill>}>
        <div>
          <StackLink view={view} id={hazard.facts.id} />: <Prose text={message} />
        </div>
        <AllObjects addresses={addresses} text={message} />
        <Remedy text={remedy} />
      </Row>
    ))
  const { reader, producer } = hazard.read
  const { release, rule, fix } = hazard.failure
  const isBroken = hazard.when === 'today'
  return (
    <Row lead={isBroken ? <Pill tone="danger">Broken read</Pill> : <Pill tone="warning">About to break</Pill>}>
      <div>
        <StackLink view={view} id={reader.id} /> on {formatRelease(release)} {isBroken ? 'cannot' : 'will fail to'} read{' '}
        <StackLink view={view} id={producer.id} />
        {isBroken ? ', whose state has' : ', whose next apply writes'} <CauseLink rule={rule} />.
      </div>
      <Remedy
        text={
          fix
            ? `${reader.facts ? 'Upgrade' : 'Ask'} \`${reader.name}\` to ${reader.facts ? '' : 'upgrade to '}${formatRelease(fix)}.`
            : 'No release of its tool can read that state.'
        }
      />
    </Row>
  )
}
