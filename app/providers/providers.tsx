import { Plug } from 'lucide-react'
import type { ReactNode } from 'react'
import { Callout } from '@/components/ui/callout'
import { Card } from '@/components/ui/card'
import { EmptyState } from '@/components/ui/empty-state'
import { Page } from '@/components/ui/page'
import { OneUpgrade } from '@/components/upgrades/one-upgrade'
import { UpgradeTable } from '@/components/upgrades/upgrade-table'
import { plural } from '@/lib/common/text'
import { paginate } from '@/lib/dashboard/paging'
import { type ProviderGroup, type ProviderRow, providersOf } from '@/lib/dashboard/providers'
import { findUpgradable, summariseUpgrades, upgradesOf } from '@/lib/dashboard/upgrades'
import type { Assessment, Upgradable } from '@/lib/upgrades'
import { ProviderTable } from './provider-table'

const GROUP_TITLES: Record<ProviderGroup['kind'], string> = {
  locked: 'locked at',
  constraint: 'constrained to',
  unbounded: 'with no lock file and no upper bound',
  'state-only': 'in state only',
}

interface ProvidersProps {
  assessment: Assessment
  params: URLSearchParams
}

export function Providers({ assessment, params }: ProvidersProps): ReactNode {
  const providers = providersOf(assessment.view)
  if (providers.length === 0)
    return (
      <EmptyState icon={Plug} title="No providers">
        No scanned code or state names a provider.
      </EmptyState>
    )
  const { view } = assessment
  const name = params.get('provider')
  const [chosen, upgradable] = [
    providers.find((provider) => provider.name === name),
    findUpgradable(view, 'provider', name),
  ]
  if (chosen && upgradable)
    return <OneProvider assessment={assessment} params={params} provider={chosen} upgradable={upgradable} />
  const upgradables = upgradesOf(view).filter(({ kind }) => kind === 'provider')
  const unbounded = new Set(
    providers.flatMap(({ groups }) => groups.find(({ kind }) => kind === 'unbounded')?.stacks ?? []),
  )
  return (
    <Page title="Providers" lead={summariseUpgrades(upgradables)}>
      {name && <Callout tone="warning">No stack uses a provider called “{name}”.</Callout>}
      <UpgradeTable view={view} upgradables={upgradables} params={params} />
      <Card
        title="Constraints"
        hint={
          unbounded.size > 0 &&
          `In ${plural(unbounded.size, 'stack')} a fresh init can install a new major version: commit a lock file before upgrading.`
        }
      >
        <ProviderTable paged={paginate(providers, params.get('page'), 25)} params={params} limit={6} />
      </Card>
    </Page>
  )
}

function OneProvider({
  provider,
  ...props
}: ProvidersProps & { provider: ProviderRow; upgradable: Upgradable }): ReactNode {
  const key = props.params.get('with')
  const group = provider.groups.find((known) => known.key === key)
  const label = group ? `${GROUP_TITLES[group.kind]} ${group.value}`.trim() : `with ${key}`
  return (
    <OneUpgrade
      {...props}
      from={{ href: '/providers', label: 'Providers' }}
      narrowed={key === null ? undefined : { label, stacks: group?.stacks ?? [] }}
    >
      <Card title="Constraints">
        <ProviderTable paged={paginate([provider], null)} params={props.params} limit={Infinity} />
      </Card>
    </OneUpgrade>
  )
}
