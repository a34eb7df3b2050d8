import type { Metadata } from 'next'
import type { ReactNode } from 'react'
import { withScan } from '@/components/shell/with-scan'
import { Unavailable } from '@/components/unavailable'
import { loadPage, type PageProps } from '@/lib/dashboard/load-page'
import { StackList } from './stack-list'

export const metadata: Metadata = { title: 'Stacks' }

export default withScan(StacksPage)

async function StacksPage(props: PageProps): Promise<ReactNode> {
  const { params, context } = await loadPage(props)
  if (context.kind !== 'ready') return <Unavailable context={context} />
  return <StackList assessment={context.assessment} params={params} />
}
