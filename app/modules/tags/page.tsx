import type { Metadata } from 'next'
import { notFound } from 'next/navigation'
import type { ReactNode } from 'react'
import { withScan } from '@/components/shell/with-scan'
import { Unavailable } from '@/components/unavailable'
import { loadPage, type PageProps } from '@/lib/dashboard/load-page'
import { usageOf } from '@/lib/dashboard/module-usage'
import { moduleParam } from '@/lib/dashboard/urls'
import { Tags } from './tags'

export const metadata: Metadata = { title: 'Tags' }

export default withScan(TagsPage)

async function TagsPage(props: PageProps): Promise<ReactNode> {
  const { params, context } = await loadPage(props)
  if (context.kind !== 'ready') return <Unavailable context={context} />
  const usage = usageOf(context.view, params.get('repo') ?? '', moduleParam(params)) ?? notFound()
  return <Tags assessment={context.assessment} usage={usage} params={params} />
}
