import { groupBy } from '@/lib/common/collections'
import { referredTo } from '@/lib/fleet/catalogue'
import { withLastKnownModules } from '@/lib/fleet/last-known-modules'
import type { SourceStatus } from '@/lib/fleet/model'
import type { CachedModuleRepo, CodeReading } from '@/lib/fleet/readings'
import type { Workbench } from './workbench'

/** Of the module repos in the earlier reading, those that this scan has tried and cannot read as well as then. */
export function unreadableRepos(bench: Workbench, earlier: CodeReading): Set<string> {
  return new Set(earlier.moduleRepos.flatMap(({ repo }) => (bench.catalogue.whyUnreadable(repo) ? repo.id : [])))
}

/** Fills in the calls to module repos that cannot be read now, and drops the outlines and forecasts that nothing uses. */
export function completeReading(bench: Workbench, reading: CodeReading, earlier: CodeReading): CodeReading {
  const unreadable = unreadableRepos(bench, earlier)
  const whole = unreadable.size > 0 ? withLastKnownModules(reading, earlier, unreadable) : reading
  const stacks = whole.folders.flatMap((folder) => folder.reading.stacks)
  const repos = whole.moduleRepos.map(({ repo }) => repo)
  return { ...whole, ...referredTo(stacks, repos, whole) }
}

/** The earlier reading of a module repo, marked as stale if this scan could not read it. */
export function lastReadingOf(bench: Workbench, before: CachedModuleRepo): CachedModuleRepo {
  const staleBecause = bench.catalogue.whyUnreadable(before.repo)
  if (!staleBecause || staleBecause === before.repo.staleBecause) return before
  // No digest matches the empty one, so the repo is read again when it is back.
  return { repo: { ...before.repo, staleBecause }, digest: '' }
}

/**
 * A status for each module repo that has been read. It is as old as the latest source that could read it.
 * @param code by source name
 * @param published the sources of the view that is being served
 */
export function moduleRepoStatuses(
  sources: readonly SourceStatus[],
  code: ReadonlyMap<string, CodeReading>,
  published: readonly SourceStatus[],
): SourceStatus[] {
  const publishedAt = new Map(published.map(({ name, readAt }) => [name, readAt]))
  const latest = (times: (string | null | undefined)[]): string | null =>
    times
      .flatMap((time) => time ?? [])
      .sort()
      .at(-1) ?? null
  const copies = sources.flatMap(
    (source) => code.get(source.name)?.moduleRepos.map(({ repo }) => ({ source, repo })) ?? [],
  )
  return [...groupBy(copies, ({ repo }) => repo.id)]
    .filter(([id]) => !sources.some(({ name }) => name === id))
    .map(([name, all]): SourceStatus => {
      const tried = all.filter(({ source }) => !source.error)
      const deciding = tried.length > 0 ? tried : all
      const cause = deciding.find(({ repo }) => repo.staleBecause)?.repo.staleBecause
      // Where the served view has no status for it, it was read with the sources that use it.
      const earlier = publishedAt.has(name)
        ? publishedAt.get(name)
        : latest(all.map(({ source }) => publishedAt.get(source.name)))
      return {
        name,
        kind: 'modules',
        readAt: cause ? (earlier ?? null) : latest(deciding.map(({ source }) => source.readAt)),
        error: cause ? `Cannot read the module repo ${name}: ${cause.replace(/\.$/, '')}.` : null,
        commit: null,
        browseUrl: null,
        coverage: null,
      }
    })
}
