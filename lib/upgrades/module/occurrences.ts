import type { FleetView } from '@/lib/analysis/fleet-view'
import { isTagOfAnotherModule, seriesOfModule } from '@/lib/analysis/module-series'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { cached, unique } from '@/lib/common/collections'
import { walkLinks } from '@/lib/fleet/catalogue'
import { factsOf, modulesIn } from '@/lib/fleet/packages'
import { pinnedBy } from '@/lib/terraform/constraint'
import type { OutlineLink } from '@/lib/terraform/module/outline'
import type { OutlineTree } from '@/lib/terraform/module/outline-tree'
import { parseTagName } from '@/lib/terraform/tags'
import { isAtOrPast, type ModuleGoal } from './goal'

/** The goal's module at one ref. */
export interface Occurrence {
  version: string
  /** Null for a branch, an untagged commit or a tag of another series. */
  hasReachedGoal: boolean | null
}

function releaseOf({ modules }: FleetView, { kind, repo, subdir, ref, refKind, tag }: OutlineLink): string | null {
  if (tag !== null) return modules.tagsOf(repo).releaseOf(tag, subdir) ?? tag
  if (ref === null || (refKind !== null && refKind !== 'missing')) return null
  // The module was not read, so the ref is all there is to go by.
  return kind === 'registry' ? pinnedBy(ref) : ref
}

/** The release that a link leads to, else its branch or commit, else `HEAD`. */
export function versionOf(view: FleetView, link: OutlineLink): string {
  return releaseOf(view, link) ?? link.ref?.replaceAll(' ', '') ?? 'HEAD'
}

/** Finds the goal's module in a fleet. It serves one view. */
export class ModuleFinder {
  private readonly below = new WeakMap<OutlineTree, Map<string, Occurrence[]>>()
  private resourceNames: Set<string> | undefined

  constructor(
    readonly view: FleetView,
    readonly goal: ModuleGoal,
  ) {}

  isGoal(link: OutlineLink): boolean {
    const { repo, subdir, tag } = this.goal
    if (link.repo !== repo) return false
    if (subdir !== null) return (link.subdir ?? '') === subdir
    const { prefix, version } = parseTagName(tag)
    // Of a repo that could not be read, only the ref tells the series.
    if (!this.view.modules.repos.has(repo)) return prefix === '' || !version || this.sharesSeries(link)
    return !version || this.sharesSeries(link) || seriesOfModule(this.view, repo, link.subdir) === prefix
  }

  /** The module that a link leads to if it is the goal's, and otherwise wherever that one calls it. */
  occurrencesAt(link: OutlineLink, tree: OutlineTree | null): Occurrence[] {
    if (this.isGoal(link)) return [this.occurrenceOf(link)]
    if (!tree) return []
    const { repo, subdir, tag, ref } = link
    return cached(
      cached(this.below, tree, () => new Map()),
      [repo, subdir, tag, ref].join('\n'),
      () => [
        ...(this.callsByPath(link, tree) ? [this.occurrenceOf(link)] : []),
        ...unique(factsOf(tree).outerCalls.flatMap((call) => this.occurrencesAt(call.link, call.tree))),
      ],
    )
  }

  /** Whether what was not read of a stack could call the module. A gap that tfleet.yaml waives does not count. */
  mayBeHiddenIn(facts: StackFacts): boolean {
    if (facts.code) return facts.gapsThatHideReads().length > 0
    if (facts.isRetired || facts.waives('no-code')) return false
    const resources = facts.stack.state?.summary?.resources
    const names = (this.resourceNames ??= this.gatherResourceNames())
    return !resources || names.size === 0 || resources.some(({ name }) => names.has(name))
  }

  private occurrenceOf(link: OutlineLink): Occurrence {
    return {
      version: versionOf(this.view, link),
      hasReachedGoal: isAtOrPast(releaseOf(this.view, link), this.goal.tag),
    }
  }

  private sharesSeries(link: OutlineLink): boolean {
    const { repo, tag } = this.goal
    const isKnown = this.view.modules.repos.has(repo)
    return (
      isAtOrPast(releaseOf(this.view, link), tag) !== null &&
      !(isKnown && isTagOfAnotherModule(this.view, repo, link.subdir, tag))
    )
  }

  /** Another folder of the same repo may call it as `../vpc`. That is the goal's release only if the two share their tags. */
  private callsByPath(link: OutlineLink, top: OutlineTree): boolean {
    const { repo, subdir, tag } = this.goal
    if (link.repo !== repo || subdir === null) return false
    if (seriesOfModule(this.view, repo, link.subdir) !== parseTagName(tag).prefix) return false
    return modulesIn(top, link.subdir ?? '.').some(({ directory }) => directory === (subdir || '.'))
  }

  /** The managed resources that the module has at any tag. A state that has none of them is no caller's. */
  private gatherResourceNames(): Set<string> {
    const { modules, fleet } = this.view
    const { repo, subdir } = this.goal
    const ids = (modules.repos.get(repo)?.tags ?? []).flatMap(({ outlines }) =>
      Object.entries(outlines).flatMap(([folder, id]) => (subdir === null || folder === subdir ? [id] : [])),
    )
    const names = [...walkLinks(ids, fleet.outlines, () => undefined)].flatMap(
      (id) => fleet.outlines.get(id)?.resources.map(({ name }) => name) ?? [],
    )
    return new Set(names.filter((name) => !name.startsWith('data.')))
  }
}
