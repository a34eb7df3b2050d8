import { append, groupBy, required, uniqueBy } from '@/lib/common/collections'
import { escapeRegExp } from '@/lib/common/text'
import { namedIn, namesOtherEnvironment, withoutLookalikes } from '../environment-names'
import { distinguishingNames, looksSecret } from './names'
import { type Choice, type FoundInputs, type FoundValue, hasStandIn, STAND_IN } from './types'

/** What each stand-in of a template is in a text, by its index. A value spans no slash. */
export function valuesIn(template: string, text: string): Map<number, string> | null {
  return matcherOf(template)(text)
}

export function matcherOf(template: string): (text: string) => Map<number, string> | null {
  const indexes: number[] = []
  const source = escapeRegExp(template).replace(STAND_IN, (_, index: string) => {
    if (indexes.includes(Number(index))) return `\\k<v${index}>`
    indexes.push(Number(index))
    return `(?<v${index}>[^/]+)`
  })
  const pattern = new RegExp(`^${source}$`)
  return (text) => {
    const match = pattern.exec(text)
    return match && new Map(indexes.map((index) => [index, required(match.groups?.[`v${index}`])]))
  }
}

/** Stand-ins that nothing keeps apart could be split anywhere. */
const AMBIGUOUS = new RegExp(`${STAND_IN.source}${STAND_IN.source}`)

/**
 * Fills in the inputs that decide where a folder's state lies, from the states that exist. A state goes to the folder
 * whose code spells out the most of its location, and to none if several spell out as much.
 *
 * @param free the URLs of states that no code claims
 * @param ownStates for each search, the existing states that its folder has with the inputs' defaults
 */
export function choicesFromStates(
  searches: FoundInputs[],
  free: string[],
  ownStates: (search: FoundInputs) => string[],
): Map<FoundInputs, Choice[]> {
  const bySegment = new Map<string, string[]>()
  for (const url of free) for (const segment of new Set(url.split('/'))) append(bySegment, segment, url)
  const matches = searches.flatMap((search) =>
    search.template.states
      .filter((template) => hasStandIn(template) && !AMBIGUOUS.test(template))
      .flatMap((template) => {
        const literal = template.split('/').filter((segment) => !hasStandIn(segment))
        const fewest = literal.map((segment) => bySegment.get(segment) ?? []).sort((a, b) => a.length - b.length)[0]
        const match = matcherOf(template)
        return [...(fewest ?? []), ...ownStates(search)].flatMap((url) => {
          const values = match(url)
          const isForeign = namesOtherEnvironment([...(values?.values() ?? [])].join(' '), contextOf(search))
          return values && !isForeign ? [{ search, url, values, known: template.replace(STAND_IN, '').length }] : []
        })
      }),
  )
  const won = [...groupBy(matches, ({ url }) => url).values()].flatMap((rivals) => {
    const most = Math.max(...rivals.map(({ known }) => known))
    const best = rivals.filter(({ known }) => known === most)
    return best.length === 1 ? best : []
  })

  const choices = new Map<FoundInputs, Choice[]>()
  for (const [search, own] of groupBy(won, (match) => match.search)) {
    const { template } = search
    const found = uniqueBy(own, ({ values }) => JSON.stringify([...values])).map(({ values }): Choice => {
      const filled = [...values].map(([index, value]): FoundValue => {
        return { ...required(template.open[index]), value, origin: 'the locations of existing states' }
      })
      const fill = (url: string): string =>
        url.replace(STAND_IN, (all, index: string) => values.get(Number(index)) ?? all)
      const open = template.open.filter((_, index) => !values.has(index))
      return { ...template, values: filled, open, states: template.states.map(fill), reads: template.reads.map(fill) }
    })
    const usable = found.filter(
      ({ values }) => !values.some(({ name, value }) => looksSecret(name) || /[{}]/.test(value)),
    )
    choices.set(search, narrowed(search, usable))
  }
  return choices
}

function contextOf({ variant, paths }: FoundInputs): string {
  return variant ?? withoutLookalikes(paths[0] ?? '')
}

function namesOfChoices(choices: Choice[]): string[] {
  return distinguishingNames(choices.map(({ values }) => values.map(({ value }) => value).join('/')))
}

/** A stack that is named after one of several states has that one. */
function narrowed(search: FoundInputs, choices: Choice[]): Choice[] {
  if (choices.length < 2) return choices
  const names = namesOfChoices(choices)
  const named = namedIn(contextOf(search), names)
  if (named.length === 1) return choices.filter((_, index) => names[index] === named[0])
  return search.variant === null ? choices : []
}
