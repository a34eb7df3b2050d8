import { Plug } from 'lucide-react'
import type { ReactNode } from 'react'
import { StackTable } from '@/components/stack-table'
import { Callout } from '@/components/ui/callout'
import { EmptyState } from '@/components/ui/empty-state'
import { Page } from '@/components/ui/page'
import { plural } from '@/lib/common/text'
import { paginate } from '@/lib/dashboard/paging'
import { type ProviderGroup, type ProviderRow, providersOf } from '@/lib/dashboard/providers'
import { stacksWithIds } from '@/lib/dashboard/stack-list'
import type { Assessment } from '@/lib/upgrades'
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
  const name = params.get('provider')
  const chosen = providers.find((provider) => provider.name === name)
  if (chosen) return <OneProvider assessment={assessment} params={params} provider={chosen} />
  const unbounded = new Set(
    providers.flatMap(({ groups }) => groups.find(({ kind }) => kind === 'unbounded')?.stacks ?? []),
  )
  return (
    <Page
      title="Providers"
      lead={`${plural(providers.length, 'provider')}, with the versions that lock files and constraints select. ${
        unbounded.size > 0
          ? `In ${plural(unbounded.size, 'stack')} a fresh init can install a new major version: commit a lock file before upgrading.`
          : ''
      }`}
    >
      {name && <Callout tone="warning">No stack uses a provider called “{name}”.</Callout>}
      <ProviderTable paged={paginate(providers, params.get('page'), 25)} params={params} limit={6} />
    </Page>
  )
}

function OneProvider({ assessment, params, provider }: ProvidersProps & { provider: ProviderRow }): ReactNode {
  const group = provider.groups.find(({ key }) => key === params.get('with'))
  const stacks = stacksWithIds(assessment, (group ?? provider).stacks)
  return (
    <Page title={provider.name} trail={[{ href: '/providers', label: 'Providers' }]}>
      <ProviderTable paged={paginate([provider], null)} params={params} limit={Infinity} />
      <h2 className="-mb-2 font-semibold wrap-anywhere">
        {plural(stacks.length, 'stack')} {group && `${GROUP_TITLES[group.kind]} ${group.value}`}
      </h2>
      <StackTable assessment={assessment} stacks={stacks} params={params} />
    </Page>
  )
}
