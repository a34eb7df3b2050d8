import { type PageContext, pageContext } from './context'
import { type RawParams, toSearchParams } from './urls'

export interface PageProps {
  searchParams: Promise<RawParams>
}

export type ReadyContext = Extract<PageContext, { kind: 'ready' }>

export async function loadPage({
  searchParams,
}: PageProps): Promise<{ params: URLSearchParams; context: PageContext }> {
  const params = toSearchParams(await searchParams)
  return { params, context: await pageContext(params) }
}
