import { cached } from '@/lib/common/collections'
import type { CodeView, ModuleUse } from '@/lib/fleet/code-view'
import type { CatalogueTag, Fleet, ModuleRepo } from '@/lib/fleet/model'
import { type OutlineTree, outlineTree } from '@/lib/terraform/module/outline-tree'
import { parseTagName } from '@/lib/terraform/tags'
import { formatRelease, type Release, type Tool } from '@/lib/terraform/version'
import { admits, worksOn } from './admission'

/** One module at one tag. */
export interface TagOption {
  name: string
  outline: string
  tree: OutlineTree
  /** False for a pre-release, unless it is a backport: those are named so only to sort into place. */
  isStable: boolean
}

export interface TagAdvice {
  admitsAlready: boolean
  /** The first tag from the current one on that admits the target. Pre-releases count only if no release does. */
  nearest: TagOption | null
  latest: TagOption | null
}

interface Series {
  options: TagOption[]
  /** For each tag of the series, with or without this module: the position of the first option from it on. */
  starts: Map<string, number>
}

export class ModuleIndex {
  readonly repos: ReadonlyMap<string, ModuleRepo>
  private readonly tagsByName = new Map<string, Map<string, CatalogueTag>>()
  private readonly series = new Map<string, Series>()
  private readonly searches = new Map<string, TagOption | null>()

  constructor(private readonly fleet: Pick<Fleet, 'moduleRepos' | 'outlines'>) {
    this.repos = new Map(fleet.moduleRepos.map((repo) => [repo.id, repo]))
  }

  tagOf(repo: string | null, name: string | null): CatalogueTag | undefined {
    const tags = cached(
      this.tagsByName,
      repo ?? '',
      () => new Map(this.repos.get(repo ?? '')?.tags.map((tag) => [tag.name, tag])),
    )
    return tags.get(name ?? '')
  }

  optionAt(repo: string | null, subdir: string | null, name: string, tool: Tool): TagOption | null {
    const outlines = this.tagOf(repo, name)?.outlines ?? {}
    const outline = Object.hasOwn(outlines, subdir ?? '') ? outlines[subdir ?? ''] : undefined
    const tree = outlineTree(tool, this.fleet.outlines, outline ?? null)
    return outline && tree
      ? { name, outline, tree, isStable: !parseTagName(name).prerelease || /backport\.\d+$/.test(name) }
      : null
  }

  /** The module at every tag of a use's series, oldest first, and the position of the use's own tag. */
  optionsFor(
    { link: { repo, subdir, tag } }: ModuleUse,
    tool: Tool,
    from: string | null = tag,
  ): { options: TagOption[]; start: number } {
    const prefix = from === null ? '' : parseTagName(from).prefix
    const { options, starts } = cached(this.series, [repo, subdir, prefix, tool].join('\n'), () => {
      const series: Series = { options: [], starts: new Map() }
      for (const { name } of this.repos.get(repo ?? '')?.tags ?? []) {
        if (parseTagName(name).prefix !== prefix) continue
        series.starts.set(name, series.options.length)
        const option = this.optionAt(repo, subdir, name, tool)
        if (option) series.options.push(option)
      }
      return series
    })
    return { options, start: starts.get(from ?? '') ?? options.length }
  }

  adviceFor(code: CodeView, use: ModuleUse, target: Release): TagAdvice {
    const { options, start } = this.optionsFor(use, code.tool)
    const latest = options.findLast(({ isStable }) => isStable) ?? options.at(-1) ?? null
    return {
      admitsAlready: use.tree !== null && admits(use.tree, target),
      nearest: this.search(code, use, use.link.tag, [target], admits),
      latest: latest && options.lastIndexOf(latest) < start ? (options[start] ?? latest) : latest,
    }
  }

  /** The first tag from `from` on whose constraints and syntax suit all the releases. */
  firstWorking(code: CodeView, use: ModuleUse, from: string | null, releases: readonly Release[]): TagOption | null {
    return this.search(code, use, from, releases, worksOn)
  }

  /** The tags from the current one on that admit all the releases, such as today's and the target. */
  admittingAll(code: CodeView, use: ModuleUse, releases: readonly Release[]): TagOption[] {
    const { options, start } = this.optionsFor(use, code.tool)
    return options
      .slice(start)
      .filter(({ tree }) => releases.every((release) => admits(code.effective(use, tree), release)))
  }

  private search(
    code: CodeView,
    use: ModuleUse,
    from: string | null,
    releases: readonly Release[],
    test: typeof admits,
  ): TagOption | null {
    const { repo, subdir } = use.link
    const overlay = use.address === '' ? code.code.outline : ''
    return cached(
      this.searches,
      [repo, subdir, from, code.tool, overlay, test === admits, releases.map(formatRelease)].join('\n'),
      () => {
        const { options, start } = this.optionsFor(use, code.tool, from)
        const passes = ({ tree }: TagOption): boolean =>
          releases.every((release) => test(code.effective(use, tree), release))
        const later = options.slice(start)
        return (
          later.find((option) => (option.isStable || option.name === from) && passes(option)) ??
          later.find(passes) ??
          null
        )
      },
    )
  }
}
