import type { FleetView } from '@/lib/analysis/fleet-view'
import { newestTagOf } from '@/lib/analysis/module-series'
import { append, cached, required } from '@/lib/common/collections'
import { parseTagName } from '@/lib/terraform/tags'
import { compareVersions } from '@/lib/terraform/version'
import { type Upgradable, versionsInUse } from '../upgradable'
import { compareRefs, formatGoal, identityOf, type ModuleGoal } from './goal'
import { versionOf } from './occurrences'

type VersionsByStack = Map<string, string[]>

/** Each folder of a module repo that a stack calls, by itself or through another module. */
export function modulesInUse(view: FleetView): Upgradable[] {
  const repos = new Map<string, Map<string, VersionsByStack>>()
  for (const { id, code } of view.stackFacts) {
    const nested = code?.all('outerCalls').filter(({ use }) => use) ?? []
    for (const { link } of [...(code?.uses ?? []), ...nested]) {
      if (link.repo === null) continue
      const folders = cached(repos, link.repo, () => new Map<string, VersionsByStack>())
      append(
        cached(folders, link.subdir ?? '', (): VersionsByStack => new Map()),
        id,
        versionOf(view, link),
      )
    }
  }
  return [...repos].flatMap(([repo, folders]) =>
    [...folders].map(([subdir, byStack]) => {
      const tag = newestTagOf(view, repo, subdir) ?? ''
      // A repo's name alone stands for all of its modules.
      return upgradableOf({ repo, subdir: subdir === '' && folders.size === 1 ? null : subdir, tag }, byStack)
    }),
  )
}

/** @param goal its tag is '' if the newest is not known */
function upgradableOf(goal: ModuleGoal, byStack: VersionsByStack): Upgradable {
  const compare = (a: string, b: string): number => compareRefs(goal, a, b)
  const uses = [...byStack].map(([stack, versions]) => ({ stack, version: required(versions.sort(compare)[0]) }))
  return {
    kind: 'module',
    name: identityOf(goal),
    versions: versionsInUse(uses, compare),
    newest: goal.tag || null,
    target: goal.tag ? formatGoal(goal) : null,
    isOlder(version, than) {
      const [one, limit] = [parseTagName(version), parseTagName(than)]
      if (limit.version === null) return null
      const isInSeries = limit.prefix === '' || limit.prefix === one.prefix
      return one.version !== null && isInSeries && compareVersions(one.version, limit.version) < 0
    },
  }
}
