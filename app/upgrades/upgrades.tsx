import type { ReactNode } from 'react'
import { Nothing } from '@/components/ui/card'
import { Page } from '@/components/ui/page'
import { SearchField } from '@/components/ui/search-field'
import { Tabs } from '@/components/ui/tabs'
import { UpgradeTable } from '@/components/upgrades/upgrade-table'
import type { FleetView } from '@/lib/analysis'
import { summariseUpgrades, upgradesOf } from '@/lib/dashboard/upgrades'
import { hrefOf } from '@/lib/dashboard/urls'

const TABS = [
  { kind: null, label: 'All' },
  { kind: 'binary', label: 'Binaries' },
  { kind: 'provider', label: 'Providers' },
  { kind: 'module', label: 'Modules' },
]

export function Upgrades({ view, params }: { view: FleetView; params: URLSearchParams }): ReactNode {
  const all = upgradesOf(view)
  const chosen = TABS.find(({ kind }) => kind === params.get('kind'))?.kind ?? null
  const words = (params.get('q') ?? '').toLowerCase().split(/\s+/)
  const shown = all.filter(
    ({ kind, name }) =>
      (chosen === null || kind === chosen) && words.every((word) => name.toLowerCase().includes(word)),
  )
  return (
    <Page
      title="Upgrades"
      lead={`${summariseUpgrades(all)} Choose one, and it becomes the target on every page.`}
      actions={<SearchField label="Find a provider or module" />}
    >
      <Tabs
        label="Kinds"
        tabs={TABS.map(({ kind, label }) => ({
          label,
          href: hrefOf('/upgrades', { kind }),
          isCurrent: kind === chosen,
        }))}
      />
      {shown.length > 0 ? (
        <UpgradeTable view={view} upgradables={shown} params={params} />
      ) : (
        <Nothing>Nothing matches.</Nothing>
      )}
    </Page>
  )
}
