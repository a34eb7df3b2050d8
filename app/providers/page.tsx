import type { Metadata } from 'next'
import type { ReactNode } from 'react'
import { withScan } from '@/components/shell/with-scan'
import { Unavailable } from '@/components/unavailable'
import { loadPage, type PageProps } from '@/lib/dashboard/load-page'
import { Providers } from './providers'

export const metadata: Metadata = { title: 'Providers' }

export default withScan(ProvidersPage)

async function ProvidersPage(props: PageProps): Promise<ReactNode> {
  const { params, context } = await loadPage(props)
  if (context.kind !== 'ready') return <Unavailable context={context} />
  return <Providers assessment={context.assessment} params={params} />
}
