import { append, cached, groupBy } from '@/lib/common/collections'
import { parseTagName } from '@/lib/terraform/tags'
import type { FleetView } from './fleet-view'

/** By repo and subfolder: the series of the tag that each use stands at. */
const seriesInUse = new WeakMap<FleetView, Map<string, string[]>>()

/**
 * The prefix of a module's tags: the series that is named after it, else the one that most of its callers are on.
 * @param subdir null or '' for the top folder
 */
export function seriesOfModule(view: FleetView, repo: string, subdir: string | null): string {
  const tags = view.modules.tagsOf(repo)
  const used = cached(seriesInUse, view, () => gatherSeries(view)).get(`${repo}\n${subdir ?? ''}`) ?? []
  const [mostUsed] = [...groupBy(used, (prefix) => prefix)].sort(([, a], [, b]) => b.length - a.length)
  return tags.seriesNamedAfter(subdir) ?? mostUsed?.[0] ?? tags.usualSeries(subdir)
}

/** The module's latest release, in its own series. A pre-release counts only if there is no other. */
export function newestTagOf(view: FleetView, repo: string, subdir: string | null): string | null {
  return view.modules.tagsOf(repo).newestIn(seriesOfModule(view, repo, subdir), subdir ?? '')
}

/** Whether the tag is a release of another module of the repo, and so says nothing about this one. */
export function isTagOfAnotherModule(view: FleetView, repo: string, subdir: string | null, tag: string): boolean {
  const { prefix, version } = parseTagName(tag)
  return version !== null && prefix !== '' && prefix !== seriesOfModule(view, repo, subdir)
}

function gatherSeries({ stackFacts, modules }: FleetView): Map<string, string[]> {
  const series = new Map<string, string[]>()
  for (const { code } of stackFacts) {
    const nested = code?.all('outerCalls').filter(({ use }) => use) ?? []
    for (const { link } of [...(code?.uses ?? []), ...nested]) {
      const release = modules.tagsOf(link.repo).releaseOf(link.tag, link.subdir)
      if (release) append(series, `${link.repo}\n${link.subdir ?? ''}`, parseTagName(release).prefix)
    }
  }
  return series
}
