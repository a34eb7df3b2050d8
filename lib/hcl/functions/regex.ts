import { type Matcher, RE2JS } from 're2js'
import type { Scope } from '../scope'
import { HclObject, type Value } from '../values'
import { orReject } from './arguments'

/** RE2, as in Terraform: the same syntax, and no pattern takes exponential time. */
function compile(pattern: string): RE2JS {
  return orReject('the pattern is invalid', () => RE2JS.compile(pattern))
}

/** Leaves the matcher on each match in turn. Go skips an empty match that touches the one before. */
function* eachMatch(expression: RE2JS, subject: string): Generator<Matcher> {
  const matcher = expression.matcher(subject)
  for (let lastEnd = -1; matcher.find(); lastEnd = matcher.end()) if (matcher.end() !== lastEnd) yield matcher
}

export function findMatches(pattern: string, subject: string, scope: Scope): Value[] {
  scope.budget.spendOnText(pattern.length * subject.length)
  const expression = compile(pattern)
  const names = Object.keys(expression.namedGroups())
  const matches: Value[] = []
  for (const matcher of eachMatch(expression, subject)) {
    if (names.length > 0) matches.push(new HclObject(names.map((name) => [name, matcher.group(name) ?? null])))
    else if (expression.groupCount() === 0) matches.push(matcher.group() ?? '')
    else matches.push(Array.from({ length: expression.groupCount() }, (_, index) => matcher.group(index + 1) ?? null))
  }
  return matches
}

export function replaceMatches(pattern: string, subject: string, replacement: string, scope: Scope): string {
  scope.budget.spendOnText(pattern.length * subject.length)
  const expression = compile(pattern)
  let result = ''
  let position = 0
  for (const matcher of eachMatch(expression, subject)) {
    const expanded = replacement.replace(/\$(?:\$|\{(\w+)\}|(\w+))/g, (_, braced?: string, bare?: string) => {
      const name = braced ?? bare
      const group = name === undefined ? '$' : groupOf(expression, matcher, name)
      scope.budget.spendOnText(group.length)
      return group
    })
    scope.budget.spendOnText(expanded.length + 1)
    result += subject.slice(position, matcher.start()) + expanded
    position = matcher.end()
  }
  return result + subject.slice(position)
}

/** Go expands a group that does not exist to nothing. */
function groupOf(expression: RE2JS, matcher: Matcher, name: string): string {
  if (/^\d+$/.test(name)) return Number(name) <= expression.groupCount() ? (matcher.group(Number(name)) ?? '') : ''
  return Object.hasOwn(expression.namedGroups(), name) ? (matcher.group(name) ?? '') : ''
}

const GLOB_TOKEN = /(?<=^|\/)\*\*(\/|$)|\[[^\]]+\]|\\.|./gsu
const GLOB_MEANINGS = new Map([
  ['**/', '(?:.*/)?'],
  ['**', '.*'],
  ['*', '[^/]*'],
  ['?', '[^/]'],
  ['{', '(?:'],
  ['}', ')'],
])

/** The patterns of `fileset`. They come from scanned code, so they too go to the engine that cannot hang. */
export function globMatcher(glob: string): (path: string) => boolean {
  let openBraces = 0
  const pattern = glob.replace(GLOB_TOKEN, (token) => {
    openBraces += Number(token === '{') - Number(token === '}')
    if (token === ',' && openBraces > 0) return '|'
    if (token.length > 2 && token.startsWith('[')) return token.replace(/^\[!/, '[^')
    return GLOB_MEANINGS.get(token) ?? RE2JS.quote(token.replace(/^\\/, ''))
  })
  const expression = compile(pattern)
  return (path) => expression.matches(path)
}
