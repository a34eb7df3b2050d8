import { cached, compareText, unique } from '@/lib/common/collections'
import { UserError } from '@/lib/common/errors'
import { likelyName } from '@/lib/common/likely-name'
import { listOf } from '@/lib/common/text'
import type { Migration, Plan } from '@/lib/planner'
import { parseConstraint, satisfies } from '@/lib/terraform/constraint'
import { locationUrl } from '@/lib/terraform/state/location'
import { parseTagName } from '@/lib/terraform/tags'
import { parseVersion } from '@/lib/terraform/version'
import {
  type Assessment,
  type Finding,
  fixKey,
  fixTitle,
  planFor,
  RULES,
  type StackAssessment,
  type Target,
} from '@/lib/upgrades'
import { VERDICTS } from '@/lib/upgrades/verdicts'
import { STACK_SET_NAMES, STACK_SETS } from './stack-sets'

export const FACET_NAMES = ['verdict', 'version', 'repo', 'environment', 'owner', 'module', 'rule', 'wave'] as const
/** `fix` and `unblocked-by` take the title of a fix, and `problem` the subject of a problem. */
export const FILTER_NAMES = ['q', ...FACET_NAMES, 'stack', 'only', 'fix', 'unblocked-by', 'problem'] as const

export type FacetName = (typeof FACET_NAMES)[number]
export type FilterName = (typeof FILTER_NAMES)[number]

/** A stack must match every name, by any one of its values. `{}` selects the whole fleet. */
export type StackFilter = Partial<Record<FilterName, readonly string[]>>

export interface FacetValue {
  /** As the filter takes it. */
  value: string
  count: number
}

export type Facets = Record<FacetName, FacetValue[]>

/** The value for a stack that has no repo, environment, owner or module. */
const NONE = '(none)'
const UNKNOWN_VERSION = 'unknown'
const UNPLANNED = 'unplanned'
const MAX_NAME_LENGTH = 60
const MAX_VALUE_LENGTH = 2_000

type Test = (stack: StackAssessment) => boolean
type ValuesOf = (stack: StackAssessment) => readonly string[]

const wavesByPlan = new WeakMap<Plan, Map<string, string[]>>()

/** A mistyped filter would otherwise give the whole fleet. */
export function refuseUnknownNames(params: URLSearchParams, known: readonly string[]): void {
  const unknown = [...params.keys()].find((name) => !known.includes(name))
  if (unknown === undefined) return
  const shown = unknown.slice(0, MAX_NAME_LENGTH)
  const meant = likelyName(shown, known)
  const hint = meant ? `Did you mean "${meant}"?` : `The names here are ${listOf(known, Infinity)}.`
  throw new UserError(`"${shown}" is not a filter or a setting. ${hint}`)
}

/** Other parameters, such as `target`, and empty values are ignored. */
export function parseFilter(params: URLSearchParams, target = params.get('target')): StackFilter {
  const filter: StackFilter = {}
  for (const name of FILTER_NAMES) {
    const values = params.getAll(name).filter((value) => value.trim() !== '')
    if (values.length > 0) filter[name] = unique(values.map((value) => checkedValue(name, value, target)))
  }
  return filter
}

function checkedValue(name: FilterName, written: string, target: string | null): string {
  if (written.length > MAX_VALUE_LENGTH) throw new UserError(`A value of the filter "${name}" is too long.`)
  const value = written.trim()
  const refuse = (advice: string): never => {
    throw new UserError(`"${value}" is not a ${name}. ${advice}`)
  }
  const oneOf = (known: readonly string[]): string =>
    known.includes(value) ? value : refuse(`The ${name}s are ${listOf(known, Infinity)}.`)
  switch (name) {
    case 'verdict':
      return oneOf(VERDICTS)
    case 'rule':
      return oneOf(RULES.map(({ id }) => id))
    case 'only':
      if (STACK_SET_NAMES.some((set) => set === value)) return value
      throw new UserError(`The filter "only" takes ${listOf(STACK_SET_NAMES, Infinity)}, not "${value}".`)
    case 'wave':
      return value === UNPLANNED || /^[1-9]\d*$/.test(value)
        ? value
        : refuse(`Give a number from 1, or "${UNPLANNED}".`)
    case 'version':
      // A module may be at any branch or commit.
      return versionTest(value) || target?.startsWith('module:')
        ? value
        : refuse('Write it as 1.5.7, 1.5, tofu-1.9.1, "< 1.5.7" or "unknown".')
    default:
      return written
  }
}

/**
 * A bare version names one tool's release or series, and a tag names itself or its series: `vpc/v1.2`. A range compares
 * the number, whichever the tool or the tag's prefix. Null for anything else.
 */
function versionTest(value: string): ((version: string) => boolean) | null {
  if (value === UNKNOWN_VERSION) return (version) => version === value
  if (parseConstraint(value) && !parseVersion(value))
    return (version) => satisfies(parseTagName(version).version ?? '', value)
  const wanted = parseTagName(value.replace(/^tofu-(?=\d+$)/, 'tofu-v'))
  if (wanted.version === null) return null
  return (written) => {
    const { prefix, version } = parseTagName(written)
    return prefix === wanted.prefix && `${version}.`.startsWith(`${wanted.version}.`)
  }
}

export function isFiltered(filter: StackFilter): boolean {
  return FILTER_NAMES.some((name) => filter[name]?.length)
}

/** In the assessment's order. With a migration, `wave` means its saved waves. */
export function filterStacks(
  assessment: Assessment,
  filter: StackFilter,
  migration?: Migration | null,
): StackAssessment[] {
  const tests = [...testsOf(assessment, filter, facetReaders(assessment, migration)).values()]
  return tests.length === 0
    ? assessment.stacks
    : assessment.stacks.filter((stack) => tests.every((test) => test(stack)))
}

/**
 * Each facet is counted under all the other parts of the filter, so that choosing a value does not hide the
 * alternatives.
 */
export function facetsOf(assessment: Assessment, filter: StackFilter = {}, migration?: Migration | null): Facets {
  const readers = facetReaders(assessment, migration)
  const tests = [...testsOf(assessment, filter, readers)]
  const failures = assessment.stacks.map((stack) => tests.filter(([, test]) => !test(stack)))
  const facet = (name: FacetName): FacetValue[] => {
    const counts = new Map(filter[name]?.filter(() => name !== 'version').map((value) => [value, 0]))
    for (const [index, stack] of assessment.stacks.entries()) {
      if (failures[index]?.some(([failed]) => failed !== name)) continue
      for (const value of readers[name](stack)) counts.set(value, (counts.get(value) ?? 0) + 1)
    }
    return [...counts]
      .map(([value, count]) => ({ value, count }))
      .sort((a, b) => compareValues(assessment.target, name, a, b))
  }
  return Object.fromEntries(FACET_NAMES.map((name) => [name, facet(name)])) as Facets
}

function compareValues(target: Target, name: FacetName, a: FacetValue, b: FacetValue): number {
  const isLast = ({ value }: FacetValue): number => Number([NONE, UNKNOWN_VERSION, UNPLANNED].includes(value))
  if (isLast(a) || isLast(b)) return isLast(a) - isLast(b)
  const verdicts: readonly string[] = VERDICTS
  if (name === 'verdict') return verdicts.indexOf(a.value) - verdicts.indexOf(b.value)
  if (name === 'version') return target.compareVersions(a.value, b.value)
  if (name === 'wave') return Number(a.value) - Number(b.value)
  return b.count - a.count || compareText(a.value, b.value)
}

/** "verdict blocked or needs-work; repo core", or '' for the whole fleet. With an assessment, stack ids become names. */
export function describeFilter(filter: StackFilter, assessment?: Assessment): string {
  return FILTER_NAMES.flatMap((name) => {
    const values = filter[name] ?? []
    if (values.length === 0) return []
    if (name === 'q') return `matching ${values.map((value) => `"${value.trim()}"`).join(' or ')}`
    const shown = name === 'stack' ? values.map((value) => assessment?.view.nameOf(value) ?? value) : values
    return `${name} ${shown.length > 5 ? listOf(shown) : shown.join(' or ')}`
  }).join('; ')
}

function facetReaders(assessment: Assessment, migration: Migration | null | undefined): Record<FacetName, ValuesOf> {
  const orNone = (values: readonly string[] | undefined): readonly string[] => (values?.length ? values : [NONE])
  return {
    verdict: ({ verdict }) => [verdict],
    version: ({ current }) => [current ?? UNKNOWN_VERSION],
    repo: ({ facts }) => [facts.stack.code?.repo ?? NONE],
    environment: ({ facts }) => [facts.environment ?? NONE],
    owner: ({ facts }) => orNone(assessment.view.ownersOf(facts.id)),
    module: (stack) => orNone(unique(modulesOf(stack).map(({ module }) => module))),
    rule: ({ findings }) => unique(findings.map(({ rule }) => rule)),
    wave: ({ facts }) => wavesByStack(migration?.plan ?? planFor(assessment)).get(facts.id) ?? [],
  }
}

function modulesOf({ facts }: StackAssessment): { repo: string; module: string; ref: string }[] {
  return (facts.code?.uses ?? []).flatMap(({ link: { repo, subdir, tag, ref } }) =>
    repo ? [{ repo, module: subdir ? `${repo}//${subdir}` : repo, ref: tag ?? ref ?? 'HEAD' }] : [],
  )
}

function wavesByStack(plan: Plan): Map<string, string[]> {
  return cached(wavesByPlan, plan, () => {
    const waves = new Map(plan.unplanned.map(({ stack }) => [stack, [UNPLANNED]]))
    for (const { number, steps } of plan.waves)
      for (const { stack } of steps) waves.set(stack, unique([...(waves.get(stack) ?? []), String(number)]))
    return waves
  })
}

function testsOf(
  assessment: Assessment,
  filter: StackFilter,
  readers: Record<FacetName, ValuesOf>,
): Map<FilterName, Test> {
  return new Map(
    FILTER_NAMES.flatMap((name) => {
      const values = filter[name]
      return values?.length ? [[name, testOf(assessment, name, values, readers)] as const] : []
    }),
  )
}

function testOf(
  { view }: Assessment,
  name: FilterName,
  values: readonly string[],
  readers: Record<FacetName, ValuesOf>,
): Test {
  const wanted = new Set(values)
  const isWanted = (label: string): boolean => wanted.has(label)
  const isClearedByWanted = ({ fix }: Finding): boolean => !!fix && (isWanted(fixKey(fix)) || isWanted(fixTitle(fix)))
  switch (name) {
    case 'q':
      return searchTest(values)
    case 'stack':
      return ({ facts }) => isWanted(facts.id) || isWanted(facts.name)
    case 'only':
      return (stack) => STACK_SET_NAMES.some((set) => isWanted(set) && STACK_SETS[set].holds(stack))
    case 'fix':
      return (stack) => blockersOf(stack).some(isClearedByWanted)
    case 'unblocked-by':
      return (stack) => blockersOf(stack).length > 0 && blockersOf(stack).every(isClearedByWanted)
    case 'problem': {
      const ids = new Set(view.fleet.problems.flatMap(({ subject, stacks }) => (isWanted(subject) ? stacks : [])))
      return ({ facts }) => ids.has(facts.id)
    }
    case 'version': {
      const tests = values.map((value) => versionTest(value) ?? ((version: string) => version === value))
      return (stack) => readers.version(stack).some((version) => tests.some((test) => test(version)))
    }
    case 'module':
      return (stack) =>
        readers.module(stack).some(isWanted) ||
        modulesOf(stack).some(({ repo, module, ref }) => [repo, `${repo}@${ref}`, `${module}@${ref}`].some(isWanted))
    case 'owner': {
      const owners = new Set(values.map((value) => value.toLowerCase()))
      return (stack) => readers.owner(stack).some((owner) => owners.has(owner.toLowerCase()))
    }
    default:
      return (stack) => readers[name](stack).some(isWanted)
  }
}

function blockersOf({ findings }: StackAssessment): Finding[] {
  return findings.filter(({ severity }) => severity === 'blocker')
}

function searchTest(searches: readonly string[]): Test {
  const wordLists = searches.map((search) => search.toLowerCase().trim().split(/\s+/))
  return ({ facts }) => {
    const { id, name, code, location } = facts.stack
    const labels = [name, code && `${code.repo}/${code.path}`, location && locationUrl(location)]
    const text = labels.join(' ').toLowerCase()
    // An id ends in a hash, which short words would match by chance, so only a whole one counts.
    return wordLists.some((words) => words.every((word) => text.includes(word) || word === id))
  }
}
