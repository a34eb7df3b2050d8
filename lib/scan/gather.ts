import type { Config } from '@/lib/config/config'
import { WorkspaceIndex } from '@/lib/fleet/code/workspace-index'
import type { Fleet, SourceStatus, StateObject } from '@/lib/fleet/model'
import { type CodeReading, NO_CODE_READING } from '@/lib/fleet/readings'
import { withValidations } from '@/lib/fleet/link/validations'
import { openBucket } from '@/lib/sources/bucket'
import { assembleFleet, stacksOf } from './assemble'
import { failedIf, whyNoDownload, whyNoStack, whyNoState } from './empty-sources'
import type { ProgressListener } from './progress'
import { bucketStatus, listStates, readObjects } from './read-bucket'
import { readEvidence } from './read-evidence'
import { MODULES_SOURCE, modulesStatus, readConfiguredModules } from './read-modules'
import { readProviderSchemas, withProviderFacts } from './read-providers'
import { readRepo } from './read-repo'
import { Workbench } from './workbench'

/** A whole scan with no database. */
export async function gatherFleet(
  config: Config,
  cacheDirectory: string,
  onProgress: ProgressListener = () => {},
  { asksForProviders = true } = {},
): Promise<Fleet> {
  const schemas = await readProviderSchemas(config.providerSchemas)
  const results = await readEvidence(config.evidence)
  const { sources, objects, code } = await gatherReadings(config, cacheDirectory, onProgress)
  const modules = asksForProviders ? config.modules : { ...config.modules, offline: true }
  return withProviderFacts(withValidations(assembleFleet(sources, objects, code, config.repos), results), schemas, {
    modules,
    cacheDirectory,
  })
}

/**
 * Reads every source. A source that cannot be opened or listed is a UserError, since there is no earlier view
 * to keep. One that opens but gives nothing has an `error` in its status.
 *
 * @param knownObjects what the buckets hold, if they have just been read
 */
export async function gatherReadings(
  config: Config,
  cacheDirectory: string,
  onProgress: ProgressListener,
  knownObjects?: StateObject[],
): Promise<{ sources: SourceStatus[]; objects: StateObject[]; code: Map<string, CodeReading> }> {
  const now = new Date().toISOString()
  const bench = await Workbench.open(config, cacheDirectory)
  try {
    // Repos are checked first, so that a mistyped one fails before a whole bucket is downloaded.
    await Promise.all(config.repos.map((source) => bench.openRepo(source)))
    const objects = knownObjects ?? (await readBuckets(config, onProgress))
    const workspaces = new WorkspaceIndex(objects)
    const sources: SourceStatus[] = config.states.map((source) => {
      const status = bucketStatus(source, now)
      const own = objects.filter((object) => object.source === source.name)
      return failedIf(whyNoState(status, own) ?? whyNoDownload(source.name, own), status)
    })
    const code = new Map<string, CodeReading>()
    for (const source of config.repos) {
      const { reading, status } = await readRepo(bench, { source, workspaces, earlier: null, onProgress })
      code.set(source.name, reading)
      sources.push(failedIf(whyNoStack(stacksOf(source.name, reading)), status))
    }
    if (config.modules.repos.length > 0) {
      code.set(MODULES_SOURCE, await readConfiguredModules(bench, NO_CODE_READING))
      sources.push(modulesStatus(now))
    }
    return { sources, objects, code }
  } finally {
    await bench.close()
  }
}

async function readBuckets({ states }: Config, onProgress: ProgressListener): Promise<StateObject[]> {
  const objects: StateObject[][] = []
  for (const source of states) {
    const bucket = await openBucket(source)
    try {
      onProgress({ source: source.name, activity: 'listing', done: 0, total: 0 })
      const listed = await listStates(bucket)
      objects.push(
        await readObjects(source, bucket, listed, (done) =>
          onProgress({ source: source.name, activity: 'reading states', done, total: listed.length }),
        ),
      )
    } finally {
      bucket.close()
    }
  }
  return objects.flat()
}
