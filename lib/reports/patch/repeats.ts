import type { StackFacts } from '@/lib/analysis'
import { cached, unique } from '@/lib/common/collections'
import { lowerBoundOf, parseConstraint, satisfies } from '@/lib/terraform/constraint'
import { ancestry, parentPath, ROOT } from '@/lib/terraform/file-tree'
import { upgradeConstraint } from '@/lib/terraform/upgrade-constraint'
import { type Release, seriesOf } from '@/lib/terraform/version'
import type { Checkout } from './checkout'
import type { Splice } from './source-file'
import { specLike } from './version-text'
import type { VersionText } from './version-texts'

/** Every stack below some folder that is on `from` goes to `to`. */
interface Upgrade {
  from: string
  to: Release
}

/**
 * Changes the lines that only repeat the old version: lint jobs, Dockerfiles, the constraints of modules that no stack
 * calls. A line belongs to the stacks below the nearest folder that has any, and follows once none of them is left on
 * that version.
 */
export function repeatChanges(checkout: Checkout, made: readonly Splice[]): Splice[] {
  const edited = new Set(made.map(({ file, start }) => `${file.path}:${file.lineAt(start)}`))
  const upgradesByFolder = new Map<string, Upgrade[]>()
  return checkout.versionTexts.flatMap((found) => {
    if (edited.has(checkout.keyOf(found))) return []
    const folder = ancestry(parentPath(found.file)).find((each) => checkout.stacksUnder(each).length > 0) ?? ROOT
    const file = checkout.open(found.file)
    for (const upgrade of cached(upgradesByFolder, folder, () =>
      upgradesAmong(checkout, checkout.stacksUnder(folder)),
    )) {
      const text = upgradedText(found, upgrade)
      if (text === found.text || checkout.staying(checkout.stacksUsing(found), upgrade.to).length > 0) continue
      // The digest would go on choosing the old image.
      if (file.text.slice(found.start, file.startOf(found.line + 1)).includes('@sha256:')) continue
      return [file.replace(found.start, found.start + found.text.length, text)]
    }
    return []
  })
}

/** The version that the repo writes down for a stack: its pin, or the one in a range such as `~> 1.5.0` or `1.5.x`. */
function writtenVersionOf({ versions, stack }: StackFacts): string | null {
  const spec = stack.code?.pin?.spec ?? ''
  return versions.pinned?.version ?? lowerBoundOf(/^[~^v>\s]*(\d+\.\d+(?:\.\d+)?)(?:\.[x*])?$/.exec(spec)?.[1] ?? '')
}

function upgradesAmong(checkout: Checkout, stacks: readonly StackFacts[]): Upgrade[] {
  return unique(stacks.flatMap((facts) => writtenVersionOf(facts) ?? [])).flatMap((from) => {
    const onIt = stacks.filter((facts) => writtenVersionOf(facts) === from)
    const [to, ...others] = unique(onIt.map((facts) => checkout.upgrading.get(facts.id)))
    const keepsTool = onIt.every(({ versions }) => (versions.tool ?? to?.tool) === to?.tool)
    return to && others.length === 0 && keepsTool ? [{ from, to }] : []
  })
}

function upgradedText({ text, isConstraint, program }: VersionText, { from, to }: Upgrade): string {
  if (isConstraint)
    return parseConstraint(text) && satisfies(from, text) ? upgradeConstraint(text, to.version, from) : text
  if ((program ?? to.tool) !== to.tool) return text
  if (text === from) return to.version
  return text.replace(/\.[x*]$/, '') === seriesOf(from) ? specLike(text, to.version) : text
}
