import type { ReactNode } from 'react'
import { ExportMenu } from '@/components/export-menu'
import { Link } from '@/components/link'
import { StackTable } from '@/components/stack-table'
import { Callout } from '@/components/ui/callout'
import { Page } from '@/components/ui/page'
import { formatNumber, plural } from '@/lib/common/text'
import { readFilter } from '@/lib/dashboard/stack-facets'
import { matchingStacks } from '@/lib/dashboard/stack-list'
import { hrefOf } from '@/lib/dashboard/urls'
import { graphParamsOf } from '@/lib/graph/view-state'
import { describeFilter, isFiltered } from '@/lib/reports/filter'
import type { Assessment } from '@/lib/upgrades'
import { Filters } from './filters'

export function StackList({ assessment, params }: { assessment: Assessment; params: URLSearchParams }): ReactNode {
  const { filter, errors } = readFilter(params, assessment.target.text)
  const stacks = matchingStacks(assessment, filter)
  const all = plural(assessment.stacks.length, 'stack')
  const shown = isFiltered(filter) ? `${formatNumber(stacks.length)} of ${all}` : all
  return (
    <Page
      title="Stacks"
      lead={
        <span role="status">
          {shown}, each judged as if it alone were upgraded to {assessment.target.text}.
        </span>
      }
      actions={
        <>
          <Link href={hrefOf('/graph', graphParamsOf(filter))} className="button">
            Show in the graph
          </Link>
          <ExportMenu
            filter={{ ...filter, sort: params.get('sort') }}
            scope={isFiltered(filter) ? `${shown}: ${describeFilter(filter, assessment)}` : undefined}
          />
        </>
      }
    >
      <Filters assessment={assessment} filter={filter} params={params} />
      {errors.map((error, index) => (
        <Callout key={index} tone="warning">
          {error} It is not applied.
        </Callout>
      ))}
      <StackTable assessment={assessment} stacks={stacks} params={params} />
    </Page>
  )
}
