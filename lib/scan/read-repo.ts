import { setImmediate } from 'node:timers/promises'
import type { RepoSource } from '@/lib/config/config'
import { rootOutlinesOf, subfoldersInUse, walkLinks } from '@/lib/fleet/catalogue'
import { Freshness } from '@/lib/fleet/code/freshness'
import { codeFolders } from '@/lib/fleet/code/code-folders'
import { readFolder } from '@/lib/fleet/code/read-folder'
import { RepoContext } from '@/lib/fleet/code/repo-context'
import { readUnusedSettings } from '@/lib/fleet/code/unused-settings'
import { isModuleProbe } from '@/lib/fleet/code/trace'
import type { WorkspaceIndex } from '@/lib/fleet/code/workspace-index'
import { browseUrlOf } from '@/lib/fleet/evidence'
import type { SourceStatus, StackCode } from '@/lib/fleet/model'
import {
  type CachedFolder,
  type CachedModuleRepo,
  type CodeReading,
  type EarlierReadings,
  fromCache,
  NO_CODE_READING,
} from '@/lib/fleet/readings'
import type { LiveRepo } from '@/lib/sources/live-repo'
import { identifyGitRepo } from '@/lib/terraform/module-source'
import type { OutlineLink, Outlines } from '@/lib/terraform/module/outline'
import { stacksOf } from './assemble'
import { whyNoStack } from './empty-sources'
import { FolderDigests } from './folder-digest'
import { completeReading, lastReadingOf, unreadableRepos } from './module-outages'
import type { ProgressListener } from './progress'
import { readModuleRepo } from './read-modules'
import type { Workbench } from './workbench'

const MAX_BATCH = 500

export interface RepoJob {
  source: RepoSource
  workspaces: WorkspaceIndex
  /** Null when the result will not be kept either. */
  earlier: EarlierReadings | null
  /** It will be compared with a base revision, by a gate, which suggests no settings. */
  isCompared?: boolean
  onProgress: ProgressListener
}

export interface RepoResult {
  reading: CodeReading
  status: SourceStatus
  /** Why the repo gave no stack, or null. */
  whyEmpty: string | null
  /** How many folders had to be parsed. */
  parsed: number
}

export async function readRepo(bench: Workbench, job: RepoJob): Promise<RepoResult> {
  const { source, workspaces, isCompared = false, onProgress } = job
  const earlier = job.earlier ?? fromCache(NO_CODE_READING)
  const { catalogue, reader } = bench
  onProgress({ source: source.name, activity: 'fetching', done: 0, total: 0 })
  const readAt = new Date().toISOString()
  const live = await bench.openRepo(source)
  const paths = codeFolders(live.tree, source.exclude)
  const digests = job.earlier && new FolderDigests(new Freshness(source, live, catalogue, workspaces))
  const folders = digests ? await stillFresh(bench, digests, earlier, new Set(paths)) : new Map<string, CachedFolder>()

  const context = new RepoContext(source, live, reader, workspaces, {
    isTraced: !!digests || isCompared,
    suggests: !isCompared,
  })
  const waiting = paths.filter((path) => !folders.has(path))
  const parsed = waiting.length
  const kept = folders.size
  const report = (done: number): void =>
    onProgress({ source: source.name, activity: 'reading code', done: kept + done, total: paths.length })
  for (const [path, folder] of await readFolders(bench, context, waiting, { digests, report }))
    folders.set(path, folder)

  const ordered = paths.flatMap((path) => folders.get(path) ?? [])
  const unused = readUnusedSettings(source, live.tree)
  if (unused) ordered.push({ reading: unused, probes: [], digest: '' })
  const code = stacksOf(source.name, { folders: ordered })
  const knownOutlines = (): Outlines => new Map([...earlier.reusable.outlines, ...reader.outlines.outlines])
  const moduleRepos = await readModulesInUse(bench, job, earlier, code.stacks, knownOutlines())
  const forecasts = new Map([...earlier.reusable.forecasts, ...reader.forecaster.forecasts])
  const reading = { folders: ordered, moduleRepos, outlines: knownOutlines(), forecasts }
  return {
    reading: completeReading(bench, reading, earlier.history),
    status: repoStatus(source, readAt, null, live),
    whyEmpty: whyNoStack(code),
    parsed,
  }
}

/** Parses the folders, and fetches the modules that they need. */
export async function readFolders(
  bench: Workbench,
  context: RepoContext,
  paths: readonly string[],
  { digests, report }: { digests?: FolderDigests | null; report?(done: number): void } = {},
): Promise<Map<string, CachedFolder>> {
  const folders = new Map<string, CachedFolder>()
  const waiting = [...paths]
  // Batches start small, so that the modules which every folder needs are fetched before most are read.
  for (let start = 0, size = 4; start < waiting.length; size = Math.min(size * 2, MAX_BATCH)) {
    const batch = waiting.slice(start, start + size)
    start += batch.length
    for (const path of batch) {
      const { result, probes: asked } = readFolder(context, path)
      const probes = context.options.isTraced ? [...asked] : []
      if (result) folders.set(path, { reading: result, probes, digest: digests?.of(probes) ?? '' })
      else waiting.push(path)
    }
    report?.(folders.size)
    if (!(await bench.fetchWanted())) await setImmediate()
  }
  return folders
}

async function stillFresh(
  bench: Workbench,
  digests: FolderDigests,
  { reusable, history }: EarlierReadings,
  present: Set<string>,
): Promise<Map<string, CachedFolder>> {
  const candidates = reusable.folders.filter(({ reading }) => present.has(reading.path))
  const probes = new Set(candidates.flatMap((folder) => folder.probes.filter(isModuleProbe)))
  do digests.freshness.request(probes)
  while (await bench.fetchWanted())
  const unreadable = unreadableRepos(bench, history)
  return new Map(
    candidates.filter((folder) => digests.holds(folder, unreadable)).map((folder) => [folder.reading.path, folder]),
  )
}

async function readModulesInUse(
  bench: Workbench,
  { source, onProgress }: RepoJob,
  earlier: EarlierReadings,
  stacks: StackCode[],
  outlines: Outlines,
): Promise<CachedModuleRepo[]> {
  const repositories = new Map(bench.catalogue.repositories().map((repository) => [repository.id, repository]))
  const wantLaterVersions = ({ repo, tag }: OutlineLink): void => {
    const repository = repositories.get(repo ?? '')
    if (repository && tag) bench.reader.downloads.haveAllFrom(repository, tag)
  }
  for (const stack of stacks) if (stack.source) wantLaterVersions(stack.source.link)
  walkLinks(rootOutlinesOf(stacks), outlines, wantLaterVersions)
  await bench.fetchWanted()

  const inUse = [...subfoldersInUse(stacks, outlines)]
  const moduleRepos: CachedModuleRepo[] = []
  for (const [index, [id, subfolders]] of inUse.entries()) {
    const repository = repositories.get(id)
    const before = earlier.history.moduleRepos.find(({ repo }) => repo.id === id)
    onProgress({ source: source.name, activity: 'reading tags', done: index, total: inUse.length })
    if (repository) moduleRepos.push(await readModuleRepo(bench, repository, subfolders, earlier))
    else if (before) moduleRepos.push(lastReadingOf(bench, before))
  }
  return moduleRepos
}

export function repoStatus(
  source: RepoSource,
  readAt: string | null,
  error: string | null,
  live?: LiveRepo,
): SourceStatus {
  const remote = live?.remoteUrl ? identifyGitRepo(live.remoteUrl) : null
  const webUrl =
    source.web_url ??
    (remote?.host?.includes('.') && URL.canParse(`https://${remote.repo}`) ? `https://${remote.repo}` : null)
  const browseUrl = webUrl && browseUrlOf(webUrl, live?.commit ?? 'HEAD', live?.prefix)
  return { name: source.name, kind: 'repo', readAt, error, commit: live?.commit ?? null, browseUrl, coverage: null }
}
