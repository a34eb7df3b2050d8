import type { Metadata } from 'next'
import { notFound } from 'next/navigation'
import type { ReactNode } from 'react'
import { withScan } from '@/components/shell/with-scan'
import { Unavailable } from '@/components/unavailable'
import { OneUpgrade } from '@/components/upgrades/one-upgrade'
import { heldFleet, pageContext } from '@/lib/dashboard/context'
import type { PageProps } from '@/lib/dashboard/load-page'
import { findUpgradable } from '@/lib/dashboard/upgrades'
import { toSearchParams } from '@/lib/dashboard/urls'
import { Upgrades } from './upgrades'

export const metadata: Metadata = { title: 'Upgrades' }

export default withScan(UpgradesPage)

async function UpgradesPage(props: PageProps): Promise<ReactNode> {
  const params = toSearchParams(await props.searchParams)
  const name = params.get('name')
  // The list needs no verdict, so it opens before any target has been judged.
  const view = (await heldFleet())?.view
  if (!view) return <Unavailable context={{ kind: 'empty' }} />
  if (name === null) return <Upgrades view={view} params={params} />

  const upgradable = findUpgradable(view, params.get('kind'), name) ?? notFound()
  const context = await pageContext(params)
  if (context.kind !== 'ready') return <Unavailable context={context} />
  return (
    <OneUpgrade
      assessment={context.assessment}
      upgradable={upgradable}
      params={params}
      from={{ href: '/upgrades', label: 'Upgrades' }}
    />
  )
}
