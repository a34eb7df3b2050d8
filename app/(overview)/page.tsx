import type { Metadata } from 'next'
import type { ReactNode } from 'react'
import { withScan } from '@/components/shell/with-scan'
import { Unavailable } from '@/components/unavailable'
import { historyUpTo } from '@/lib/dashboard/load-history'
import { loadOpenBoards } from '@/lib/dashboard/load-migration'
import { loadPage, type PageProps } from '@/lib/dashboard/load-page'
import { duringOutage } from '@/lib/dashboard/outage'
import { Overview } from './overview'

export const metadata: Metadata = { title: 'Overview' }

export default withScan(OverviewPage)

async function OverviewPage(props: PageProps): Promise<ReactNode> {
  const { params, context } = await loadPage(props)
  if (context.kind !== 'ready') return <Unavailable context={context} />
  const [history, migrations] = await Promise.all([
    duringOutage(historyUpTo(context.snapshot), null),
    duringOutage(loadOpenBoards(context.view), []),
  ])
  return <Overview context={context} history={history} migrations={migrations} params={params} />
}
