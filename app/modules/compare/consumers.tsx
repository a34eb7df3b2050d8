import type { ReactNode } from 'react'
import { StackLink } from '@/components/stack-link'
import { TagEffects } from '@/components/tag-effects'
import { Card, Nothing } from '@/components/ui/card'
import { Pagination } from '@/components/ui/pagination'
import { Tabs } from '@/components/ui/tabs'
import type { FleetView } from '@/lib/analysis'
import { paginate } from '@/lib/dashboard/paging'
import type { ConsumerEffect } from '@/lib/dashboard/tag-comparison'
import { hrefOf } from '@/lib/dashboard/urls'
import { UNSEEN_REPLACEMENTS } from '@/lib/modules'

interface ConsumersProps {
  view: FleetView
  consumers: ConsumerEffect[]
  from: string
  to: string
  params: URLSearchParams
}

export function Consumers({ view, consumers, from, to, params }: ConsumersProps): ReactNode {
  const paged = paginate(consumers, params.get('page'), 15)
  const isAll = params.get('consumers') === 'all'
  const tabs = [
    { label: `On ${from}`, href: hrefOf('', { consumers: null, page: null }, params), isCurrent: !isAll },
    {
      label: 'All, each from its own tag',
      href: hrefOf('', { consumers: 'all', page: null }, params),
      isCurrent: isAll,
    },
  ]
  return (
    <Card
      title="Effect on each consumer"
      count={paged.total}
      hint={`${to} simulated against each stack’s state. ${UNSEEN_REPLACEMENTS}`}
      action={<Tabs label="Consumers" tabs={tabs} />}
    >
      {paged.total === 0 && (
        <Nothing>
          No stack would change{isAll ? '' : ` from ${from}`} to {to}.
        </Nothing>
      )}
      <ul className="divide-y">
        {paged.items.map(({ facts, use, ref, effects }) => (
          <li key={`${facts.id} ${use.address}`} className="grid grid-cols-[18rem_minmax(0,1fr)] gap-4 px-4 py-2.5">
            <div>
              <StackLink view={view} id={facts.id} />
              <div className="font-mono text-xs wrap-anywhere text-muted">
                {[use.address || use.link.subdir, ref].filter(Boolean).join(' at ')}
              </div>
            </div>
            <TagEffects effects={effects} />
          </li>
        ))}
      </ul>
      <Pagination paged={paged} params={params} of="consumers" />
    </Card>
  )
}
