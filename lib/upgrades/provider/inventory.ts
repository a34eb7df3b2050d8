import type { FleetView } from '@/lib/analysis/fleet-view'
import { newestProviderVersion } from '@/lib/analysis/provider-index'
import { providerUsesOf } from '@/lib/analysis/provider-use'
import { groupBy } from '@/lib/common/collections'
import { compareVersions, parseVersion } from '@/lib/terraform/version'
import { type Upgradable, versionsInUse } from '../upgradable'

export const PROVIDER_PREFIX = 'provider:'

export function providersInUse(view: FleetView): Upgradable[] {
  return [...groupBy(view.stackFacts.flatMap(providerUsesOf), ({ name }) => name)].map(([name, uses]) => {
    const newest = newestProviderVersion(view, name)
    return {
      kind: 'provider',
      name,
      versions: versionsInUse(
        uses.map(({ stack, current }) => ({ stack, version: current })),
        compareVersions,
      ),
      newest,
      target: newest && `${PROVIDER_PREFIX}${name}@${newest}`,
      isOlder: (version, than) => (parseVersion(than) ? compareVersions(version, than) < 0 : null),
    }
  })
}
