import type { Config } from '@/lib/config/config'
import type { FleetChange } from '@/lib/fleet/change'
import { WorkspaceIndex } from '@/lib/fleet/code/workspace-index'
import type { Fleet, SourceStatus, StateObject } from '@/lib/fleet/model'
import { type CodeReading, fromCache, NO_CODE_READING } from '@/lib/fleet/readings'
import { withValidations } from '@/lib/fleet/link/validations'
import { openBucket } from '@/lib/sources/bucket'
import { assembleFleet } from './assemble'
import { failedIf, whyNoDownload, whyNoState } from './empty-sources'
import type { ProgressListener } from './progress'
import { type BaseOfRepo, type BaseResult, readBase } from './read-base'
import { bucketStatus, listStates, readObjects } from './read-bucket'
import type { DashboardReading, OwnRepo } from './read-dashboard'
import { readEvidence } from './read-evidence'
import { MODULES_SOURCE, modulesStatus, readConfiguredModules } from './read-modules'
import { readProviderSchemas, withProviderFacts } from './read-providers'
import { type RepoJob, type RepoResult, readRepo } from './read-repo'
import type { ReadingCache } from './reading-cache'
import { Workbench } from './workbench'

export interface GatherOptions {
  asksForProviders?: boolean
  cache?: ReadingCache | null
  /** Gives states in addition to the configured buckets, and the repos that are not configured. */
  dashboard?: DashboardReading | null
  /** The revision to compare with, and each repo that it applies to, by name. */
  base?: { ref: string; repos: ReadonlyMap<string, BaseOfRepo> } | null
}

export interface Readings {
  sources: SourceStatus[]
  objects: StateObject[]
  code: Map<string, CodeReading>
  /** For each repo that was compared with a base revision. */
  bases: BaseResult[]
}

/** A whole scan with no database. */
export async function gatherFleet(
  config: Config,
  cacheDirectory: string,
  onProgress?: ProgressListener,
  options?: GatherOptions,
): Promise<Fleet> {
  return (await gatherChange(config, cacheDirectory, onProgress, options)).fleet
}

/** The same, with what the working tree changes if there is a base. */
export async function gatherChange(
  config: Config,
  cacheDirectory: string,
  onProgress: ProgressListener = () => {},
  { asksForProviders = true, ...options }: GatherOptions = {},
): Promise<{ fleet: Fleet; change: FleetChange | null }> {
  const schemas = await readProviderSchemas(config.providerSchemas)
  const results = await readEvidence(config.evidence)
  const { sources, objects, code, bases } = await gatherReadings(config, cacheDirectory, onProgress, options)
  const modules = asksForProviders ? config.modules : { ...config.modules, offline: true }
  const assemble = (readings: typeof code): Fleet =>
    withValidations(assembleFleet(sources, objects, readings, config.repos), results)
  const fleet = await withProviderFacts(assemble(code), schemas, { modules, cacheDirectory })
  if (!options.base) return { fleet, change: null }

  const earlier = bases.filter(({ change, reading }) => reading !== code.get(change.name))
  const codeBefore = new Map([...code, ...earlier.map(({ change, reading }) => [change.name, reading] as const)])
  const before = earlier.length > 0 ? { ...fleet, ...assemble(codeBefore) } : fleet
  const touched = new Map(bases.flatMap((base) => [...base.touched]))
  return { fleet, change: { ref: options.base.ref, repos: bases.map(({ change }) => change), before, touched } }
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
  { knownObjects, dashboard, base, cache }: GatherOptions & { knownObjects?: StateObject[] } = {},
): Promise<Readings> {
  const now = new Date().toISOString()
  const bench = await Workbench.open(config, cacheDirectory)
  try {
    // Repos are checked first, so that a mistyped one fails before a whole bucket is downloaded.
    await Promise.all(config.repos.map((source) => bench.openRepo(source)))
    const objects = knownObjects ?? [...(await readBuckets(config, cache, onProgress)), ...(dashboard?.objects ?? [])]
    const workspaces = new WorkspaceIndex(objects)
    const sources: SourceStatus[] = config.states.map((source) => {
      const status = bucketStatus(source, now)
      const own = objects.filter((object) => object.source === source.name)
      return failedIf(whyNoState(status, own) ?? whyNoDownload(source.name, own), status)
    })
    sources.push(...(dashboard?.buckets ?? []))
    const code = new Map<string, CodeReading>()
    const bases: BaseResult[] = []
    const ownRepos: OwnRepo[] = []
    for (const source of config.repos) {
      const ofRepo = base?.repos.get(source.name)
      const job = { source, workspaces, earlier: null, isCompared: !!ofRepo, onProgress }
      const { reading, status, whyEmpty } = await (cache ? readWithCache(bench, job, cache) : readRepo(bench, job))
      const before = ofRepo && (await readBase(bench, ofRepo, { source, reading, workspaces }))
      code.set(source.name, reading)
      sources.push(failedIf(whyEmpty, status))
      if (before) bases.push(before)
      const folders = [...reading.folders, ...(before?.reading.folders ?? [])]
      if (dashboard) ownRepos.push({ status, stacks: folders.flatMap((folder) => folder.reading.stacks) })
    }
    for (const { status, reading } of dashboard?.otherRepos(ownRepos) ?? []) {
      code.set(status.name, reading)
      sources.push(status)
    }
    if (config.modules.repos.length > 0) {
      code.set(MODULES_SOURCE, await readModules(bench, config, cache))
      sources.push(modulesStatus(now))
    }
    return { sources, objects, code, bases }
  } finally {
    await bench.close()
  }
}

async function readWithCache(bench: Workbench, job: RepoJob, cache: ReadingCache): Promise<RepoResult> {
  const { topName, prefix, remoteUrl } = await bench.openRepo(job.source)
  return cache.code([job.source.name, topName, prefix, remoteUrl, job.isCompared], (earlier) =>
    readRepo(bench, { ...job, earlier: fromCache(earlier) }),
  )
}

async function readModules(bench: Workbench, { modules }: Config, cache: GatherOptions['cache']): Promise<CodeReading> {
  const read = async (earlier: CodeReading): Promise<{ reading: CodeReading }> => ({
    reading: await readConfiguredModules(bench, fromCache(earlier)),
  })
  return (await (cache ? cache.code([MODULES_SOURCE, modules.repos], read) : read(NO_CODE_READING))).reading
}

async function readBuckets(
  { states }: Config,
  cache: GatherOptions['cache'],
  onProgress: ProgressListener,
): Promise<StateObject[]> {
  const objects: StateObject[][] = []
  for (const source of states) {
    const bucket = await openBucket(source)
    try {
      onProgress({ source: source.name, activity: 'listing', done: 0, total: 0 })
      const listed = await listStates(bucket)
      const onRead = (done: number): void =>
        onProgress({ source: source.name, activity: 'reading states', done, total: listed.length })
      objects.push(
        await (cache?.objects(source, bucket, listed, onRead) ?? readObjects(source, bucket, listed, onRead)),
      )
    } finally {
      bucket.close()
    }
  }
  return objects.flat()
}
