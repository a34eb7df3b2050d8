import type { Metadata } from 'next'
import type { ReactNode } from 'react'
import { withScan } from '@/components/shell/with-scan'
import { Unavailable } from '@/components/unavailable'
import { loadPage, type PageProps } from '@/lib/dashboard/load-page'
import { Modules } from './modules'

export const metadata: Metadata = { title: 'Modules' }

export default withScan(ModulesPage)

async function ModulesPage(props: PageProps): Promise<ReactNode> {
  const { params, context } = await loadPage(props)
  if (context.kind !== 'ready') return <Unavailable context={context} />
  return <Modules assessment={context.assessment} params={params} />
}
