import type { Metadata } from 'next'
import type { ReactNode } from 'react'
import { withScan } from '@/components/shell/with-scan'
import { Unavailable } from '@/components/unavailable'
import { loadPage, type PageProps } from '@/lib/dashboard/load-page'
import { GraphLoader } from './graph-loader'

export const metadata: Metadata = { title: 'Graph' }

export default withScan(GraphPage)

async function GraphPage(props: PageProps): Promise<ReactNode> {
  const { context } = await loadPage(props)
  return context.kind === 'ready' ? <GraphLoader /> : <Unavailable context={context} />
}
