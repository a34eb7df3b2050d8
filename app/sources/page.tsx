import type { Metadata } from 'next'
import type { ReactNode } from 'react'
import { withScan } from '@/components/shell/with-scan'
import { database } from '@/lib/dashboard/connection'
import { heldFleet } from '@/lib/dashboard/context'
import type { PageProps } from '@/lib/dashboard/load-page'
import { duringOutage } from '@/lib/dashboard/outage'
import { toSearchParams } from '@/lib/dashboard/urls'
import { recentlyRetired } from '@/lib/store/history'
import { recentScans } from '@/lib/store/scans'
import { Sources } from './sources'

export const metadata: Metadata = { title: 'Sources' }

const SHOWN = 10

export default withScan(SourcesPage)

async function SourcesPage({ searchParams }: PageProps): Promise<ReactNode> {
  // Nothing here depends on the target, so a wrong one does not hide the page.
  const view = (await heldFleet())?.view ?? null
  const [scans, retired] = await Promise.all([
    duringOutage(recentScans(database(), SHOWN), null),
    duringOutage(recentlyRetired(database(), SHOWN, view?.joinedIds), []),
  ])
  return <Sources view={view} scans={scans} retired={retired} params={toSearchParams(await searchParams)} />
}
