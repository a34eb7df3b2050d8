import { FleetView } from '@/lib/analysis'
import type { Config } from '@/lib/config/config'
import { gatherFleet } from '@/lib/scan/gather'
import { describeProgress } from '@/lib/scan/progress'
import { pruneCaches } from '@/lib/scan/prune-caches'
import type { Target } from '@/lib/upgrades/target'
import { userCacheDirectory } from './inputs'
import { withProgress } from './output'

/**
 * Scans with no database.
 * @param target the only one that will be judged, or null for none. Left out, the view serves any.
 */
export async function viewFleet(config: Config, target?: Target | null): Promise<FleetView> {
  const cacheDirectory = userCacheDirectory()
  const asksForProviders = target === undefined || !!target?.usesProviderReleases
  const fleet = await withProgress((say) =>
    gatherFleet(config, cacheDirectory, (progress) => say(describeProgress(progress)), { asksForProviders }),
  )
  await pruneCaches(cacheDirectory)
  return new FleetView(fleet, config.policy, new Date())
}
