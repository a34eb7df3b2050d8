import type { FleetView } from '@/lib/analysis/fleet-view'
import { isTagOfAnotherModule, newestTagOf, seriesOfModule } from '@/lib/analysis/module-series'
import { compareText, unique } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import { listOf, redactUrls } from '@/lib/common/text'
import { subfoldersInUse } from '@/lib/fleet/catalogue'
import { parseModuleSource } from '@/lib/terraform/module-source'
import { parseTagName, type TagName } from '@/lib/terraform/tags'
import { compareVersions } from '@/lib/terraform/version'

export const MODULE_PREFIX = 'module:'
export const LATEST = 'latest'

/** What a module target names. */
export interface ModuleGoal {
  repo: string
  /** '' is the top folder. Null is every module of the repo that the tag is a release of. */
  subdir: string | null
  tag: string
}

const SYNTAX = 'Write it as module:HOST/ORG/REPO[//DIR]@TAG, or as module:NAMESPACE/NAME/PROVIDER@VERSION.'

export function parseGoal(text: string): ModuleGoal {
  // A login may stand before the first slash, and a tag may hold an `@` of its own.
  const [, address = '', tag = ''] =
    /^([^/]*\/\/[^/]*\/[^@]*|[^/]*\/[^@]*)@(\S+)$/.exec(text.slice(MODULE_PREFIX.length)) ?? []
  const isRegistry = parseModuleSource(address).kind === 'registry'
  const hasScheme = /^(\w+::|\w+:\/\/|[\w.-]+@|[./])/.test(address)
  const source = parseModuleSource(
    isRegistry || address.startsWith('git::') ? address : `git::${hasScheme ? '' : 'https://'}${address}`,
  )
  if (!tag || address.includes('?') || (source.kind !== 'git' && source.kind !== 'registry'))
    throw new UserError(`"${redactUrls(text)}" is not a module target. ${SYNTAX}`)
  return { repo: source.repo, subdir: source.subdir ?? (address.endsWith('//.') ? '' : null), tag }
}

/** As the `module` filter takes it. */
export function identityOf({ repo, subdir }: Pick<ModuleGoal, 'repo' | 'subdir'>): string {
  return subdir ? `${repo}//${subdir}` : repo
}

export function formatGoal(goal: ModuleGoal): string {
  return `${MODULE_PREFIX}${identityOf(goal)}${goal.subdir === '' ? '//.' : ''}@${goal.tag}`
}

/** With the tag as the repo spells it. What the scan shows to be wrong is an error; what it could not read is left to the rules. */
export function resolveGoal(view: FleetView, goal: ModuleGoal): ModuleGoal {
  const { repo, subdir, tag } = goal
  const inUse = subfoldersInUse(
    view.stackFacts.flatMap(({ stack }) => stack.code ?? []),
    view.fleet.outlines,
  )
  const catalogue = view.modules.repos.get(repo)
  if (!catalogue && !inUse.has(repo)) {
    const alike = [...inUse.keys()].filter((id) =>
      id
        .split('/')
        .slice(2)
        .some((part) => part !== 'aws' && repo.includes(part)),
    )
    const hint = alike.length > 0 ? `Similar ones: ${listOf(alike, 3)}.` : '`tfleet outdated` lists those in use.'
    throw new UserError(`No scanned stack calls a module of ${repo}. ${hint}`)
  }
  if (!catalogue) {
    if (tag !== LATEST) return goal
    throw new UserError(`${repo} could not be read, so its latest tag is not known. Name a tag.`)
  }

  if (
    subdir &&
    !catalogue.tags.some(({ outlines }) => Object.hasOwn(outlines, subdir)) &&
    !isCalledByPath(view, goal)
  ) {
    const known = unique(catalogue.tags.flatMap(({ outlines }) => Object.keys(outlines))).map((name) => name || '.')
    if (!inUse.get(repo)?.has(subdir))
      throw new UserError(
        `${repo} has no module in ${subdir} that a scanned stack calls. Those in use: ${listOf(known.sort(compareText), 8)}.`,
      )
  }

  const tags = view.modules.tagsOf(repo)
  if (subdir !== null && tags.get(tag) && isTagOfAnotherModule(view, repo, subdir, tag)) {
    const own = newestTagOf(view, repo, subdir)
    throw new UserError(
      `${tag} is a release of another module than ${identityOf(goal)}${own ? `, whose latest is ${own}` : ''}.`,
    )
  }
  if (tag !== LATEST && tags.get(tag)) return { ...goal, tag: tags.releaseOf(tag, subdir) ?? tag }

  const folders = subdir === null ? [...(inUse.get(repo) ?? [''])] : [subdir]
  const allSeries = unique((folders.includes('') ? [''] : folders).map((folder) => seriesOfModule(view, repo, folder)))
  const [series = ''] = allSeries
  const wanted = parseTagName(tag)
  if (allSeries.length > 1 && (tag === LATEST || wanted.prefix === '')) {
    const example = formatGoal({ ...goal, subdir: folders[0] ?? '' })
    throw new UserError(`${repo} has a tag series for each module. Name the folder of one, as in ${example}.`)
  }
  const newest = tags.newestIn(series, subdir ?? undefined)
  const isWanted = ({ name }: { name: string }): boolean =>
    wanted.prefix === '' && wanted.version === parseTagName(name).version
  const found = tag === LATEST ? newest : tags.releasesIn(series).findLast(isWanted)?.name
  if (found) return { ...goal, tag: found }
  if ((catalogue.staleBecause || catalogue.mayLackTags) && tag !== LATEST) return goal
  throw new UserError(
    newest ? `${repo} has no tag ${tag}. The latest is ${newest}.` : `${repo} has no tag that is a version.`,
  )
}

/** Such a folder is not catalogued on its own. */
function isCalledByPath({ stackFacts }: FleetView, { repo, subdir }: ModuleGoal): boolean {
  return stackFacts.some(({ code }) =>
    code?.modules().some((module) => module.repo === repo && module.directory === subdir),
  )
}

/** Oldest first: branches and commits, the tags of other series, and then those of the goal's. */
export function compareRefs(goal: ModuleGoal, a: string, b: string): number {
  const [first, second] = [parseTagName(a), parseTagName(b)]
  const { prefix: series } = parseTagName(goal.tag)
  const rankOf = ({ prefix, version }: TagName): number => (prefix === series ? 2 : version ? 1 : 0)
  return (
    rankOf(first) - rankOf(second) ||
    compareText(first.prefix, second.prefix) ||
    compareVersions(first.version ?? '0', second.version ?? '0') ||
    a.localeCompare(b, 'en', { numeric: true })
  )
}

/** Null where the two cannot be put in order, as for tags of different series. */
export function isAtOrPast(release: string | null, tag: string): boolean | null {
  if (release === tag) return true
  const [one, other] = [parseTagName(release ?? ''), parseTagName(tag)]
  if (!one.version || !other.version || one.prefix !== other.prefix) return null
  return compareVersions(one.version, other.version) >= 0
}
