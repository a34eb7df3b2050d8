import { admits, type FleetView, seriesOfModule, type StackFacts, type TagOption } from '@/lib/analysis'
import { compareText, groupBy, required, unique } from '@/lib/common/collections'
import type { Policy } from '@/lib/config/policy'
import type { ModuleUse } from '@/lib/fleet/code-view'
import type { CatalogueTag, ModuleRepo } from '@/lib/fleet/model'
import { factsOf } from '@/lib/fleet/packages'
import { parseTagName } from '@/lib/terraform/tags'
import { compareReleases, type Release, type Tool } from '@/lib/terraform/version'
import { type Assessment, defaultRelease, routeOf } from '@/lib/upgrades'
import { memoize } from './memo'

export interface Consumer {
  facts: StackFacts
  use: ModuleUse
  /** The tag, else the branch or commit, else `HEAD`: as the stack filter names it. */
  ref: string
}

export interface RepoUsage {
  id: string
  /** Null when the repo could not be read. */
  catalogue: ModuleRepo | null
  consumers: Consumer[]
  stackCount: number
  /** The subfolders in use; '' is the top. */
  modules: string[]
  refs: string[]
  /** That of each tag series that these modules have. */
  latest: string[]
}

export interface RefRow {
  ref: string
  /** Null for a branch or a commit. */
  tag: CatalogueTag | null
  stackCount: number
}

export function refOf({ link: { tag, ref } }: ModuleUse): string {
  return tag ?? ref ?? 'HEAD'
}

function countStacks(consumers: readonly Consumer[]): number {
  return new Set(consumers.map(({ facts }) => facts)).size
}

/** Every module repo that is used or listed, the most used first. */
export const moduleReposOf = memoize((view: FleetView): RepoUsage[] => {
  const { stackFacts, modules } = view
  const all = stackFacts.flatMap((facts) => (facts.code?.uses ?? []).map((use) => ({ facts, use, ref: refOf(use) })))
  const byRepo = groupBy(all, ({ use }) => use.link.repo)
  return unique([...byRepo.keys(), ...modules.repos.keys()])
    .filter((id) => id !== null)
    .map((id): RepoUsage => {
      const consumers = byRepo.get(id) ?? []
      const catalogue = modules.repos.get(id) ?? null
      const used = unique(consumers.map(({ use }) => use.link.subdir ?? ''))
      const catalogued = (): string[] => unique(catalogue?.tags.flatMap(({ outlines }) => Object.keys(outlines)) ?? [])
      const folders = (used.length > 0 ? used : catalogued()).sort(compareText)
      return {
        id,
        catalogue,
        consumers,
        stackCount: countStacks(consumers),
        modules: folders,
        refs: unique(consumers.map(({ ref }) => ref)),
        latest: latestOf(view, id, folders),
      }
    })
    .sort((a, b) => b.stackCount - a.stackCount || compareText(a.id, b.id))
})

/** A repo with a tag series for each module has several. */
function latestOf(view: FleetView, repo: string, modules: readonly string[]): string[] {
  const bySeries = groupBy(modules, (module) => seriesOfModule(view, repo, module))
  const tags = view.modules.tagsOf(repo)
  return [...bySeries].flatMap(
    ([series, [first, second]]) => tags.newestIn(series, second === undefined ? first : undefined) ?? [],
  )
}

/** The latest tag of the modules that a ref is a release of. Null if that is not one tag. */
export function latestAfter({ latest }: RepoUsage, ref: string): string | null {
  const { prefix, version } = parseTagName(ref)
  const isOfNoSeries = version === null || prefix === ''
  return (
    latest.find((tag) => parseTagName(tag).prefix === prefix) ??
    (isOfNoSeries && latest.length === 1 ? required(latest[0]) : null)
  )
}

/** The repo, narrowed to one of its modules if one is named. */
export const usageOf = memoize((view: FleetView, repo: string, module: string | null): RepoUsage | null => {
  const usage = moduleReposOf(view).find(({ id }) => id === repo)
  if (!usage || module === null) return usage ?? null
  if (!usage.modules.includes(module)) return null
  const consumers = usage.consumers.filter(({ use }) => (use.link.subdir ?? '') === module)
  return {
    ...usage,
    consumers,
    stackCount: countStacks(consumers),
    modules: [module],
    refs: unique(consumers.map(({ ref }) => ref)),
    latest: latestOf(view, repo, [module]),
  }
})

/** Branches and commits in use, then every tag from the newest. */
export const refRowsOf = memoize(({ catalogue, consumers }: RepoUsage): RefRow[] => {
  const byRef = groupBy(consumers, ({ ref }) => ref)
  const rowOf = (ref: string, tag: CatalogueTag | null): RefRow => ({
    ref,
    tag,
    stackCount: countStacks(byRef.get(ref) ?? []),
  })
  const tags = (catalogue?.tags ?? []).map((tag) => rowOf(tag.name, tag)).reverse()
  const tagNames = new Set(tags.map(({ ref }) => ref))
  return [...[...byRef.keys()].filter((ref) => !tagNames.has(ref)).map((ref) => rowOf(ref, null)), ...tags]
})

const MOST_COLUMNS = 7

/** The target, the intermediate versions, and the versions that most of the repo's consumers run, oldest first. */
export const releasesToShow = memoize(({ consumers }: RepoUsage, target: Release, policy: Policy): Release[] => {
  const byUse = [...groupBy(consumers, ({ facts }) => facts.versions.release)].sort(
    ([, a], [, b]) => b.length - a.length,
  )
  const routes = byUse.map(([, [first]]) => (first ? routeOf(first.facts, target, policy) : []))
  const stops = routes.flatMap((route) =>
    typeof route === 'string' ? [] : route.filter(({ purpose }) => purpose === 'required-stop'),
  )
  return unique([target, ...stops.map(({ release }) => release), ...byUse.flatMap(([release]) => release ?? [])])
    .slice(0, MOST_COLUMNS)
    .sort(compareReleases)
})

/** The repo's modules that exist at the tag. */
export function optionsAt({ modules }: FleetView, usage: RepoUsage, tag: string, tool: Tool): TagOption[] {
  return usage.modules.flatMap((module) => modules.optionAt(usage.id, module, tag, tool) ?? [])
}

export function constraintsOf(options: readonly TagOption[]): string[] {
  return unique(options.flatMap(({ tree }) => factsOf(tree).constraints.map(({ text }) => text)))
}

/** How many of the modules at the tag admit the release. */
export function admissionAt(
  view: FleetView,
  usage: RepoUsage,
  tag: string,
  release: Release,
): { admitting: number; total: number } {
  const options = optionsAt(view, usage, tag, release.tool)
  return { admitting: options.filter(({ tree }) => admits(tree, release)).length, total: options.length }
}

/** The release that module tags are checked against: the target or, if that is no binary, the fleet's default one. */
export const binaryToShow = memoize(({ view, target }: Assessment): Release => target.binary ?? defaultRelease(view))
