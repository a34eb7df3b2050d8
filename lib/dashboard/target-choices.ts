// This runs in the browser, so it knows the forms of targets and not the code that judges them.
import { unique } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import type { OutdatedRow } from '@/lib/reports/outdated'
import { latestPatches, parseTargetRelease } from '@/lib/terraform/compatibility/releases'
import { formatRelease, toolName } from '@/lib/terraform/version'

const MOST_IN_GROUP = 50

interface TargetChoices {
  /** Each target is in one group only. */
  groups: { heading: string; targets: string[] }[]
  /** Why what was typed is no target. */
  problem: string | null
}

/** What the target picker offers for the text that was typed. */
export function targetChoices(rows: readonly OutdatedRow[], fallback: string, typed: string): TargetChoices {
  const ofKind = (wanted: OutdatedRow['kind']): OutdatedRow[] => rows.filter(({ kind }) => kind === wanted)
  const inUse = ofKind('binary').flatMap(({ versions }) => versions.flatMap(({ version }) => version ?? []).reverse())
  const problem = problemOf(typed)
  const all: [heading: string, targets: string[]][] = [
    ['As typed', problem === null ? [typed] : []],
    ['Default', [fallback]],
    ['Providers', ofKind('provider').flatMap(({ target }) => target ?? [])],
    ['In the fleet', inUse.filter((version) => problemOf(version) === null)],
    ...(['terraform', 'opentofu'] as const).map((tool): [string, string[]] => [
      toolName(tool),
      latestPatches(tool).map(formatRelease).reverse(),
    ]),
    ['Modules', ofKind('module').flatMap(({ target }) => target ?? [])],
  ]
  const offered = new Set<string>()
  const groups = all.map(([heading, candidates]) => {
    const matches = unique(candidates).filter((target) => target.toLowerCase().includes(typed.toLowerCase()))
    const targets = matches.filter((target) => !offered.has(target)).slice(0, MOST_IN_GROUP)
    for (const target of targets) offered.add(target)
    return { heading, targets }
  })
  return { groups: groups.filter(({ targets }) => targets.length > 0), problem }
}

/** Only the fleet shows whether a provider's or a module's version exists, so the page says that. */
function problemOf(target: string): string | null {
  if (/.@./.test(target)) return null
  try {
    for (const release of target.split(',')) parseTargetRelease(release)
    return null
  } catch (error) {
    if (error instanceof UserError) return error.message
    throw error
  }
}

/** For the header: `aws@6.46.0` or `vpc@v2.0.0`. */
export function shortTarget(target: string): string {
  const [, name, version] = /^(?:provider|module):(.*?)(?:\/\/\.)?@(.*)$/.exec(target) ?? []
  if (name === undefined) return target
  const parts = name.split('/')
  // A registry module's address ends with its provider.
  const isOfRegistry = target.startsWith('module:registry.') && !name.includes('//')
  return `${parts.at(isOfRegistry ? -2 : -1)}@${version}`
}
