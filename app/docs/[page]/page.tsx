import type { Metadata } from 'next'
import { notFound } from 'next/navigation'
import type { ReactNode } from 'react'
import { withScan } from '@/components/shell/with-scan'
import { Page } from '@/components/ui/page'
import { renderDocsPage } from '@/lib/dashboard/docs-page'
import { servedDocs } from '@/lib/dashboard/served-docs'

export const metadata: Metadata = { title: 'Documentation' }

export default withScan(DocsPage)

async function DocsPage({ params }: { params: Promise<{ page: string }> }): Promise<ReactNode> {
  const markdown = servedDocs()((await params).page)
  if (markdown === null) notFound()
  const { title, html } = renderDocsPage(markdown)
  return (
    <Page title={title}>
      <article className="manual" dangerouslySetInnerHTML={{ __html: html }} />
    </Page>
  )
}
