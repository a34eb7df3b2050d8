import { type Matcher, RE2JS } from 're2js'
import type { Scope } from '../scope'
import { HclObject, type Value } from '../values'
import { orReject } from './arguments'

/** RE2, as in Terraform: the same syntax, and no pattern takes exponential time. */
function compile(pattern: string): RE2JS {
  return orReject('the pattern is invalid', () => RE2JS.compile(pattern))
}

export function findMatches(pattern: string, subject: string, scope: Scope): Value[] {
  scope.budget.spendOnText(pattern.length * subject.length)
  const expression = compile(pattern)
  const names = Object.keys(expression.namedGroups())
  const matcher = expression.matcher(subject)
  const matches: Value[] = []
  while (matcher.find()) {
    if (names.length > 0) matches.push(new HclObject(names.map((name) => [name, matcher.group(name) ?? null])))
    else if (expression.groupCount() === 0) matches.push(matcher.group() ?? '')
    else matches.push(Array.from({ length: expression.groupCount() }, (_, index) => matcher.group(index + 1) ?? null))
  }
  return matches
}

export function replaceMatches(pattern: string, subject: string, replacement: string, scope: Scope): string {
  scope.budget.spendOnText(pattern.length * subject.length)
  const expression = compile(pattern)
  const matcher = expression.matcher(subject)
  let result = ''
  let position = 0
  while (matcher.find()) {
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
