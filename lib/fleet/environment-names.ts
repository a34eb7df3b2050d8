import { unique } from '@/lib/common/collections'

/** The usual names of environments. Each row spells one environment. */
const SPELLINGS = [
  ['dev', 'develop', 'development'],
  ['test', 'testing', 'tst'],
  ['qa'],
  ['uat'],
  ['integration'],
  ['sandbox', 'sbx'],
  ['demo'],
  ['staging', 'stage', 'stg'],
  ['preprod', 'preproduction'],
  ['nonprod', 'nonproduction'],
  ['prod', 'production', 'prd'],
]

const ENVIRONMENTS = new Map(SPELLINGS.flatMap((row) => row.map((spelling) => [spelling, row[0] ?? spelling])))

/** The words of a path, a key or a name, in lower case. `pre-prod` and `non-prod` are one word each. */
export function wordsOf(text: string): string[] {
  return (
    text
      .toLowerCase()
      .replace(/(?<![a-z])(pre|non)[-_](?=prod)/g, '$1')
      .match(/[\p{L}\p{N}]+/gu) ?? []
  )
}

export function isEnvironment(word: string): boolean {
  return ENVIRONMENTS.has(word.toLowerCase())
}

/** The environments that a text names, each in one spelling. */
export function environmentsIn(text: string): string[] {
  return unique(wordsOf(text).flatMap((word) => ENVIRONMENTS.get(word) ?? []))
}

/** In a longer name, such as `load-testing` or `slack-integration`, these seldom mean an environment. */
const ORDINARY_WORDS = /(?<![^/_. -])(test|testing|integration|demo|stage|development|sandbox)(?![^/_. -])/gi

/** A folder's path, without words that only look like environments. */
export function withoutLookalikes(path: string): string {
  return path.replace(/[^/]+/g, (name) => (wordsOf(name).length > 1 ? name.replace(ORDINARY_WORDS, '') : name))
}

/** Whether both texts name environments, and none in common. */
export function namesOtherEnvironment(text: string, other: string): boolean {
  const [own, others] = [environmentsIn(text), environmentsIn(other)]
  return own.length > 0 && others.length > 0 && !own.some((environment) => others.includes(environment))
}

/**
 * The names whose words stand together in a text. `eu-prod` hides `prod`, and `production` counts for `prod` only if no
 * name is spelled as in the text.
 */
export function namedIn(text: string, names: readonly string[]): string[] {
  for (const spell of [(word: string) => word, (word: string) => ENVIRONMENTS.get(word) ?? word]) {
    const phrase = (words: string): string => ` ${wordsOf(words).map(spell).join(' ')} `
    const whole = phrase(text)
    const found = names.filter((name) => whole.includes(phrase(name)))
    const hides = (longer: string, name: string): boolean =>
      phrase(longer) !== phrase(name) && phrase(longer).includes(phrase(name))
    if (found.length > 0) return found.filter((name) => !found.some((other) => hides(other, name)))
  }
  return []
}
