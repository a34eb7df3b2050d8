import type { Metadata } from 'next'
import type { ReactNode } from 'react'
import { Unavailable } from '@/components/unavailable'
import { historyUpTo } from '@/lib/dashboard/load-history'
import { loadPage, type PageProps } from '@/lib/dashboard/load-page'
import { Overview } from './overview'

export const metadata: Metadata = { title: 'Overview' }

export default async function OverviewPage(props: PageProps): Promise<ReactNode> {
  const { params, context } = await loadPage(props)
  if (context.kind !== 'ready') return <Unavailable context={context} />
  return <Overview context={context} history={await historyUpTo(context.snapshot)} params={params} />
}
