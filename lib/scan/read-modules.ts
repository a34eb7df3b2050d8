import { setImmediate } from 'node:timers/promises'
import { uniqueBy } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import { UserError } from '@/lib/common/errors'
import { cataloguedOutlinesOf, catalogueRepo, latestSubfolders, walkLinks } from '@/lib/fleet/catalogue'
import { describeResolution } from '@/lib/fleet/code/freshness'
import type { ModuleRepo, SourceStatus } from '@/lib/fleet/model'
import { READER_VERSION } from '@/lib/fleet/reader-version'
import type { CachedModuleRepo, CodeReading, EarlierReadings } from '@/lib/fleet/readings'
import type { ModuleRepository } from '@/lib/terraform/module/library'
import type { Outlines } from '@/lib/terraform/module/outline'
import { isRemote } from '@/lib/terraform/module/tree'
import { parseModuleSource, type RemoteSource } from '@/lib/terraform/module-source'
import { completeReading, lastReadingOf } from './module-outages'
import type { Workbench } from './workbench'

/** The name of the source that stands for `modules.repos` in tfleet.yaml. */
export const MODULES_SOURCE = 'modules.repos'

/** Reads the subfolders at every tag, unless the earlier reading was of the same tags, subfolders and calls. */
export async function readModuleRepo(
  bench: Workbench,
  repository: ModuleRepository,
  subfolders: Iterable<string>,
  { reusable, history }: EarlierReadings,
): Promise<CachedModuleRepo> {
  const [kept, before] = [reusable, history].map(({ moduleRepos }) =>
    moduleRepos.find(({ repo }) => repo.id === repository.id),
  )
  if (before && bench.catalogue.whyUnreadable(before.repo) && !hasAllTags(repository, before.repo))
    return lastReadingOf(bench, before)
  const sorted = [...subfolders].sort()
  const opened = repository.kind === 'registry' ? repository.tags.map((tag) => repository.open(tag)?.key) : null
  const identity = [READER_VERSION, repository.fingerprint, repository.staleBecause, sorted, opened]
  const digestOf = async (repo: ModuleRepo, outlines: Outlines): Promise<string> =>
    digest(JSON.stringify([identity, await describeCalls(bench, repo, outlines)]))
  if (kept && kept.digest === (await digestOf(kept.repo, reusable.outlines))) return kept
  for (;;) {
    await setImmediate()
    const repo = catalogueRepo(repository, sorted, bench.reader, before?.repo)
    if (repo) return { repo, digest: await digestOf(repo, bench.reader.outlines.outlines) }
    if (!(await bench.fetchWanted())) bench.reader.forgetPending()
  }
}

/** A worker's cached clone can be older than the stored reading, and a registry's cache can lack any version. */
function hasAllTags({ kind, tags }: ModuleRepository, earlier: ModuleRepo): boolean {
  const commits = new Map(tags.map(({ name, commit }) => [name, commit]))
  return kind === 'git' && earlier.tags.every(({ name, commit }) => commits.get(name) === commit)
}

/** What the modules that its tags call come to today. Their tags and branches can move while its own stay. */
async function describeCalls(bench: Workbench, repo: ModuleRepo, outlines: Outlines): Promise<string[]> {
  const sources = new Map<string, RemoteSource>()
  walkLinks(cataloguedOutlinesOf([repo]), outlines, ({ kind, url, ref, subdir }) => {
    const source =
      kind === 'git' || kind === 'registry' ? parseModuleSource(kind === 'git' ? `git::${url}` : url) : null
    if (isRemote(source)) sources.set(`${url} ${ref} ${subdir}`, { ...source, ref, subdir })
  })
  const describe = (): string[] =>
    [...sources.values()].map((source) => describeResolution(bench.catalogue.resolve(source)))
  let answers = describe()
  while (await bench.fetchWanted()) answers = describe()
  return answers
}

/** The module repos that tfleet.yaml names, whether or not a stack uses them. */
export async function readConfiguredModules(bench: Workbench, earlier: EarlierReadings): Promise<CodeReading> {
  const { catalogue, reader } = bench
  const moduleRepos: CachedModuleRepo[] = []
  for (const { id, source, reason } of uniqueBy(await catalogue.addConfigured(), (failure) => failure.id)) {
    const before = earlier.history.moduleRepos.find(({ repo }) => repo.id === id)
    if (!before) throw new UserError(`Cannot read the module repo ${source}: ${reason}.`)
    moduleRepos.push(lastReadingOf(bench, before))
  }
  for (const repository of catalogue.configuredRepositories()) {
    await catalogue.download(repository, repository.tags)
    moduleRepos.push(await readModuleRepo(bench, repository, latestSubfolders(repository), earlier))
  }
  const outlines = new Map([...earlier.reusable.outlines, ...reader.outlines.outlines])
  return completeReading(bench, { folders: [], moduleRepos, outlines, forecasts: new Map() }, earlier.history)
}

export function modulesStatus(readAt: string | null, error: string | null = null): SourceStatus {
  return { name: MODULES_SOURCE, kind: 'modules', readAt, error, commit: null, browseUrl: null, coverage: null }
}
