import type { ReactNode } from 'react'
import { scanStatus } from '@/lib/dashboard/status'
import { PageOfScan } from './shown-scan'

type PageFunction<Props> = (props: Props) => Promise<ReactNode>

/** For every page that shows the fleet: it tells the header, and the page's own requests, which scan that is. */
export function withScan<Props>(page: PageFunction<Props>): PageFunction<Props> {
  return async function PageWithScan(props) {
    const [status, content] = await Promise.all([scanStatus(), page(props)])
    return <PageOfScan status={status}>{content}</PageOfScan>
  }
}
