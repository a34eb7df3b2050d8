import { groupBy, unique, uniqueBy } from '@/lib/common/collections'
import { locationUrl, type StateLocation } from '@/lib/terraform/state/location'
import { isCovered } from '../link/join'
import type { Stack } from '../model'
import { LikelyValues } from './likely-values'
import { distinguishingNames, isSampleFile, variantNameOf } from './names'
import { choicesFromStates } from './state-values'
import type { Scanned } from './scanned'
import { type Choice, type FoundInputs, hasStandIn } from './types'

/** What a search of the repo found, checked against the states that are known. */
export interface Answer {
  repo: string
  search: FoundInputs
  stacks: Stack[]
  /** Those to suggest. Several are variants. */
  choices: Choice[]
  /** Those that would share one state, so that only a person can choose. */
  undecided: Choice[]
}

/** A state that no code claims. It exists in a bucket, or some stack reads it. */
export interface FreeState extends StateLocation {
  exists: boolean
}

/** @returns also the states that are still free once the answers are followed */
export function answersFor({ repos, stacks, sources }: Scanned): { answers: Answer[]; free: FreeState[] } {
  const byVariant = groupBy(stacks, ({ code }) => code && JSON.stringify([code.repo, code.path, variantNameOf(code)]))
  const searches = repos.flatMap(({ repo, foundInputs = [] }) =>
    foundInputs.flatMap((search) => {
      // A folder's only stack loses its name when the others turn out not to exist.
      const variants = search.variant === 'default' ? [search.variant, null] : [search.variant]
      const own = search.paths.flatMap((path) =>
        variants.flatMap((variant) => byVariant.get(JSON.stringify([repo, path, variant])) ?? []),
      )
      const variant = own[0]?.code ? variantNameOf(own[0].code) : null
      return own.length > 0 ? [{ repo, search: { ...search, variant }, stacks: own }] : []
    }),
  )
  const urlsOf = (some: readonly Stack[]): string[] =>
    some.flatMap(({ location }) => (location ? locationUrl(location) : []))
  const existing = new Set(urlsOf(stacks.filter(({ state }) => state)))
  const free = freeStates(stacks).filter((state) => state.exists || !isCovered(state, sources))
  const stacksOf = new Map(searches.map(({ search, stacks: own }) => [search, own]))
  const fromStates = choicesFromStates(
    [...stacksOf.keys()],
    free.filter(({ exists }) => exists).map(locationUrl),
    (search) => urlsOf(stacksOf.get(search) ?? []).filter((url) => existing.has(url)),
  )
  const isAbsent = (url: string): boolean => {
    const [, bucket = '', key = ''] = /^s3:\/\/([^/]*)\/(.*)$/s.exec(url) ?? []
    return !hasStandIn(url) && !existing.has(url) && isCovered({ bucket, key }, sources)
  }
  const known = new Set([
    ...urlsOf(stacks),
    ...searches.flatMap(({ search }) => search.choices.flatMap(({ states }) => states)),
  ])
  const likely = new LikelyValues([...known])
  const namesKnownState = (read: string): boolean =>
    hasStandIn(read) ? likely.matching(read).length > 0 : known.has(read)
  const trusted = trustedSamples(
    searches.flatMap(({ search }) => search.choices),
    known,
  )

  const answers = searches.map(({ repo, search, stacks: own }): Answer => {
    const found = search.choices.map((choice) =>
      withoutGuesses(withoutSamples(choice, trusted), urlsOf(own), namesKnownState),
    )
    const all = merged(found, fromStates.get(search) ?? [], isAbsent)
    const states = all.map((choice) => choice.states.join()).filter(Boolean)
    const current = urlsOf(own)
    // A stack that has its state must keep it.
    const losesState = current.some((url) => existing.has(url) && !all.some((choice) => choice.states.includes(url)))
    const isInPlace = all.length === 1 && search.defaulted.length > 0 && all[0]?.states.join() === current.join()
    if (unique(states).length < states.length) return { repo, search, stacks: own, choices: [], undecided: all }
    if (losesState && states.length > 0) return { repo, search, stacks: own, choices: [], undecided: [] }
    const withoutDefaults = (choice: Choice): Choice => ({
      ...choice,
      values: choice.values.filter(({ name }) => !search.defaulted.includes(name)),
    })
    return { repo, search, stacks: own, choices: isInPlace ? all.map(withoutDefaults) : all, undecided: [] }
  })
  const claimed = new Set(answers.flatMap(({ choices }) => choices.flatMap(({ states }) => states)))
  return { answers, free: free.filter((state) => !claimed.has(locationUrl(state))) }
}

function freeStates(stacks: readonly Stack[]): FreeState[] {
  const unclaimed = stacks.flatMap(({ code, location }) => (!code && location ? [{ ...location, exists: true }] : []))
  const read = stacks.flatMap(({ looseReads }) =>
    looseReads.flatMap(({ target }) =>
      target.kind === 's3' ? [{ bucket: target.bucket, key: target.key, exists: false }] : [],
    ),
  )
  return uniqueBy([...unclaimed, ...read], locationUrl)
}

/** A sample may hold made-up values, which would point reads away from the real states. Most must hit a known one. */
function trustedSamples(choices: Choice[], known: Set<string>): Set<string> {
  const uses = choices.flatMap((choice) =>
    choice.varFiles.filter(({ file }) => isSampleFile(file)).map(({ file }) => ({ file, choice })),
  )
  const isBorneOut = (own: typeof uses): boolean => {
    const reads = own.flatMap(({ choice }) => choice.reads).filter((url) => !hasStandIn(url))
    return reads.filter((url) => known.has(url)).length * 2 > reads.length
  }
  return new Set([...groupBy(uses, ({ file }) => file)].flatMap(([file, own]) => (isBorneOut(own) ? file : [])))
}

function withoutSamples(choice: Choice, trusted: Set<string>): Choice {
  const varFiles = choice.varFiles.filter(({ file }) => !isSampleFile(file) || trusted.has(file))
  return varFiles.length === choice.varFiles.length ? choice : { ...choice, varFiles, states: [], reads: [] }
}

/** A value that only a name suggests, and that only reads need, must lead to a known state. */
function withoutGuesses(choice: Choice, current: string[], namesKnownState: (read: string) => boolean): Choice {
  const values = choice.values.filter(({ isGuess }) => !isGuess)
  const isBorneOut = choice.reads.length === 0 || choice.reads.some(namesKnownState)
  const locates = choice.states.join() !== current.join()
  return values.length === choice.values.length || isBorneOut || locates ? choice : { ...choice, values, reads: [] }
}

/** The states that exist outrank what scripts say. An environment that a scanned bucket lacks is left out. */
function merged(found: Choice[], fromStates: Choice[], isAbsent: (url: string) => boolean): Choice[] {
  const isRefuted = ({ states }: Choice): boolean => states.length > 0 && states.every(isAbsent)
  if (fromStates.length === 0) return found.every(isRefuted) ? found : found.filter((choice) => !isRefuted(choice))
  const complete = found.filter(
    (choice) => choice.states.length > 0 && !choice.states.some(hasStandIn) && !isRefuted(choice),
  )
  const all = uniqueBy([...complete.filter(({ values }) => values.length > 0), ...fromStates], ({ states }) =>
    states.join(),
  )
  const names = distinguishingNames(all.map(({ states }) => states.join('/')))
  return all.map((choice, index) => ({ ...choice, variant: choice.variant ?? names[index] ?? null }))
}
