import { FleetView } from '@/lib/analysis'
import type { Config } from '@/lib/config/config'
import { gatherFleet } from '@/lib/scan/gather'
import { describeProgress } from '@/lib/scan/progress'
import { pruneCaches } from '@/lib/scan/prune-caches'
import { userCacheDirectory } from './inputs'
import { withProgress } from './output'

/** Scans with no database. */
export async function viewFleet(config: Config): Promise<FleetView> {
  const cacheDirectory = userCacheDirectory()
  const fleet = await withProgress((say) =>
    gatherFleet(config, cacheDirectory, (progress) => say(describeProgress(progress))),
  )
  await pruneCaches(cacheDirectory)
  return new FleetView(fleet, config.policy, new Date())
}
