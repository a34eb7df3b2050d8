import { cached, compareText, groupBy, required } from '@/lib/common/collections'
import { childPath, type FileTree } from '@/lib/terraform/file-tree'
import { isModuleFile } from '@/lib/terraform/module/files'
import type { ModuleRepository } from '@/lib/terraform/module/library'
import type { OutlineLink, Outlines } from '@/lib/terraform/module/outline'
import { DefaultRevisions } from './default-revisions'
import type { CatalogueTag, Fleet, ModuleRepo, StackCode } from './model'
import type { ModuleReader } from './module-reader'
import { SameCodeRuns } from './same-code'

const NOT_A_MODULE = /^(\..*|examples?|tests?|docs?|wrappers|node_modules)$/

/** Visits each link that can be reached from the outlines, once per outline that holds it. */
export function walkLinks(
  roots: Iterable<string | null>,
  outlines: Outlines,
  visit: (link: OutlineLink) => void,
): Set<string> {
  const reached = new Set([...roots].filter((id) => id !== null))
  for (const id of reached) {
    const outline = outlines.get(id)
    if (outline?.forTofu) reached.add(outline.forTofu)
    for (const { link } of outline?.calls ?? []) {
      visit(link)
      if (link.outline) reached.add(link.outline)
    }
  }
  return reached
}

export function rootOutlinesOf(stacks: readonly StackCode[]): (string | null)[] {
  return stacks.flatMap(({ outline, source }) => [outline, source?.link.outline ?? null])
}

export function cataloguedOutlinesOf(repos: readonly ModuleRepo[]): string[] {
  return repos.flatMap(({ tags }) => tags.flatMap((tag) => Object.values(tag.outlines)))
}

/** Only the outlines and forecasts that the stacks and module repos refer to. */
export function referredTo(
  stacks: readonly StackCode[],
  repos: readonly ModuleRepo[],
  { outlines, forecasts }: Pick<Fleet, 'outlines' | 'forecasts'>,
): Pick<Fleet, 'outlines' | 'forecasts'> {
  const usedOutlines = walkLinks([...rootOutlinesOf(stacks), ...cataloguedOutlinesOf(repos)], outlines, () => undefined)
  const usedForecasts = new Set(stacks.flatMap((stack) => stack.forecasts.map(({ forecast }) => forecast)))
  return {
    outlines: new Map([...outlines].filter(([id]) => usedOutlines.has(id))),
    forecasts: new Map([...forecasts].filter(([id]) => usedForecasts.has(id))),
  }
}

/** The subfolders of each module repo that today's code uses, directly or through other modules. */
export function subfoldersInUse(stacks: readonly StackCode[], outlines: Outlines): Map<string, Set<string>> {
  const inUse = new Map<string, Set<string>>()
  const note = ({ repo, subdir }: OutlineLink): void => {
    if (repo) cached(inUse, repo, () => new Set()).add(subdir ?? '')
  }
  for (const { source } of stacks) if (source) note(source.link)
  walkLinks(rootOutlinesOf(stacks), outlines, note)
  return inUse
}

/** The modules of the latest tag, for a repo that is configured but not used. */
export function latestSubfolders(repository: ModuleRepository): string[] {
  const latest = repository.tags.at(-1)
  const modulePackage = latest && repository.open(latest)
  if (!modulePackage) return []
  const below = (tree: FileTree, directory: string, subdir: string): string[] => [
    ...(tree.files(directory).some(isModuleFile) ? [subdir] : []),
    ...tree
      .directories(directory)
      .filter((name) => !NOT_A_MODULE.test(name))
      .flatMap((name) => below(tree, childPath(directory, name), subdir ? `${subdir}/${name}` : name)),
  ]
  return below(modulePackage.tree, modulePackage.root, '')
}

/** Reads the subfolders at every tag. Null while a module that one of them calls has not been fetched. */
export function catalogueRepo(
  repository: ModuleRepository,
  subfolders: readonly string[],
  reader: ModuleReader,
  earlier?: ModuleRepo,
): ModuleRepo | null {
  const loaded = repository.tags.map((tag) => {
    const modulePackage = repository.open(tag)
    const nodes = subfolders.flatMap((subdir) => {
      const node = modulePackage && reader.loader.openSubdir(modulePackage, subdir).node
      return node ? [{ subdir, node }] : []
    })
    return { tag, nodes }
  })
  if (loaded.some(({ nodes }) => nodes.some(({ node }) => node.pending))) return null

  const earlierTags = new Map(earlier?.tags.map((tag) => [tag.name, tag]))
  const runs = new SameCodeRuns()
  const defaults = new DefaultRevisions()
  const tags = loaded.map(({ tag: { name, commit, date }, nodes }) => {
    const before = earlierTags.get(name)
    const movedFrom = (before?.commit === commit ? before.movedFrom : before?.commit) ?? null
    const outlines = Object.fromEntries(nodes.map(({ subdir, node }) => [subdir, reader.outlines.idOf(node)]))
    return { name, commit, date, movedFrom, outlines, sameCodeAs: runs.add(name, nodes), defaults: defaults.add(nodes) }
  })
  return {
    id: repository.id,
    kind: repository.kind,
    staleBecause: repository.staleBecause,
    ...(repository.mayLackTags && { mayLackTags: true }),
    tags,
  }
}

/** Live repos use different subfolders of one module repo. The first copy of each says which tags there are. */
export function mergeCatalogues(copies: readonly ModuleRepo[]): ModuleRepo[] {
  const merged = new Map<string, ModuleRepo>()
  for (const copy of copies) {
    const first = merged.get(copy.id)
    const tags = new Map(copy.tags.map((tag) => [`${tag.name} ${tag.commit}`, tag]))
    const withCopy = (tag: CatalogueTag): CatalogueTag => {
      const other = tags.get(`${tag.name} ${tag.commit}`)
      return {
        ...tag,
        movedFrom: tag.movedFrom ?? other?.movedFrom ?? null,
        outlines: { ...other?.outlines, ...tag.outlines },
        sameCodeAs: { ...other?.sameCodeAs, ...tag.sameCodeAs },
      }
    }
    merged.set(copy.id, first ? { ...first, tags: first.tags.map(withCopy) } : copy)
  }
  const byRepo = groupBy(copies, ({ id }) => id)
  return [...merged.values()]
    .map((repo) => withDefaultsOf(required(byRepo.get(repo.id)), repo))
    .sort((a, b) => compareText(a.id, b.id))
}

/** Each copy numbers defaults in its own way, so those of a subfolder all come from the copy that read the most tags. */
function withDefaultsOf(copies: readonly ModuleRepo[], repo: ModuleRepo): ModuleRepo {
  if (copies.length === 1) return repo
  const fullest = new Map<string, Map<string, Record<string, number>>>()
  for (const { tags } of copies) {
    const bySubdir: typeof fullest = new Map()
    for (const { name, commit, defaults = {} } of tags) {
      for (const [subdir, numbers] of Object.entries(defaults))
        cached(bySubdir, subdir, () => new Map()).set(`${name} ${commit}`, numbers)
    }
    for (const [subdir, byTag] of bySubdir)
      if (byTag.size > (fullest.get(subdir)?.size ?? 0)) fullest.set(subdir, byTag)
  }
  const tags = repo.tags.map((tag) => {
    const defaults = [...fullest].flatMap(([subdir, byTag]) => {
      const numbers = byTag.get(`${tag.name} ${tag.commit}`)
      return numbers ? [[subdir, numbers] as const] : []
    })
    return { ...tag, defaults: Object.fromEntries(defaults) }
  })
  return { ...repo, tags }
}
