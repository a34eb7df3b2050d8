import { VERDICTS } from '@/lib/upgrades/verdicts'
import { type Grouping, GROUPINGS } from './groups'
import { type Reach, REACHES } from './neighbours'
import { UNKNOWN_RELEASE } from './words'

/** What the graph page keeps in its URL, under these names. */
export interface ViewState {
  /** The id of the selected stack. */
  stack: string | null
  /** Shows who breaks if only the selected stack is upgraded. */
  whatif: boolean
  /** The id of a stack whose lineage alone is shown. */
  focus: string | null
  reach: Reach
  /** How far the focus goes; null for all the way. */
  steps: number | null
  /** Null lets the size of the graph decide, here and in `depth`. */
  group: Grouping | null
  /** How many levels of groups are open. `open` and `closed` hold the keys of the exceptions. */
  depth: number | null
  open: string[]
  closed: string[]
  /** Shows the fleet after this wave; 0 is today. */
  wave: number
  /** What is chosen in the legend. Nothing chosen shows all. */
  version: string[]
  verdict: string[]
}

const RELEASE = /^(tofu-)?\d+\.\d+\.\d+(-[\w.-]+)?$/

/** A URL may be old or edited by hand, so a value that makes no sense counts as absent. */
export function parseViewState(params: URLSearchParams): ViewState {
  const oneOf = <Value extends string>(name: string, known: readonly Value[]): Value | null =>
    known.find((value) => value === params.get(name)) ?? null
  const count = (name: string): number | null =>
    /^\d{1,6}$/.test(params.get(name) ?? '') ? Number(params.get(name)) : null
  const allOrNone = (name: string, isKnown: (value: string) => boolean): string[] =>
    params.getAll(name).every(isKnown) ? params.getAll(name) : []
  const stack = params.get('stack') || null
  const whatif = stack !== null && params.get('whatif') === '1'
  return {
    stack,
    whatif,
    focus: params.get('focus') || null,
    reach: oneOf('reach', REACHES) ?? 'both',
    steps: count('steps') || null,
    group: oneOf('group', GROUPINGS),
    depth: count('depth'),
    open: params.getAll('open'),
    closed: params.getAll('closed'),
    // The question is about today's fleet.
    wave: whatif ? 0 : (count('wave') ?? 0),
    version: allOrNone('version', (value) => value === UNKNOWN_RELEASE || RELEASE.test(value)),
    verdict: allOrNone('verdict', (value) => VERDICTS.some((verdict) => verdict === value)),
  }
}

/** The graph has a `wave` and a `stack` of its own, so its URL gives the table's filters of those names another. */
const RENAMED_FILTERS = new Map([
  ['in-wave', 'wave'],
  ['only-stack', 'stack'],
])

/** The URL of the graph for a filter of the stack table. */
export function graphParamsOf(
  filter: Partial<Record<string, readonly string[]>>,
): Partial<Record<string, readonly string[]>> {
  const { wave, stack, ...others } = filter
  return { ...others, 'in-wave': wave, 'only-stack': stack }
}

/** Those of `serverParams`, by the names that the API knows. */
export function apiParams(params: URLSearchParams): URLSearchParams {
  return new URLSearchParams(
    [...serverParams(params)].map(([name, value]) => [RENAMED_FILTERS.get(name) ?? name, value]),
  )
}

/** The rest of the URL, which is for the server: the target, and filters that the legend cannot apply, such as a range. */
export function serverParams(params: URLSearchParams): URLSearchParams {
  const state = parseViewState(params)
  const isForServer = (name: string): boolean =>
    name === 'version' || name === 'verdict' ? state[name].length === 0 : !Object.hasOwn(state, name)
  return new URLSearchParams([...params].filter(([name]) => isForServer(name)))
}

/** The part of the query that says which stacks show and how they are grouped. */
export function scopeQuery(params: URLSearchParams): string {
  const names = ['focus', 'reach', 'steps', 'group', 'version', 'verdict']
  return new URLSearchParams([...params].filter(([name]) => names.includes(name))).toString()
}
