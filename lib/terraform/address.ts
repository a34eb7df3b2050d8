import type { Expression } from '@/lib/hcl/ast'
import { parseExpressionText } from '@/lib/hcl/parse'

export type InstanceKey = string | number | null

/** `module.name[key]`, `type.name[key]` or `data.type.name[key]`. `name` is all that stands before the key. */
export interface Step {
  name: string
  key: InstanceKey
}

/** Module steps, then at most one resource step. The root module is the empty address. */
export type Address = readonly Step[]

const ESCAPES: Record<string, string> = {
  '"': '\\"',
  '\\': '\\\\',
  '\n': '\\n',
  '\r': '\\r',
  '\t': '\\t',
  '${': '$${',
  '%{': '%%{',
}

/** From 0.12 on, names must be identifiers. */
export function isIdentifier(name: string): boolean {
  return /^[\p{ID_Start}_][\p{ID_Continue}-]*$/u.test(name)
}

export function isModuleStep(step: Step | undefined): boolean {
  return step?.name.startsWith('module.') ?? false
}

export function formatKey(key: InstanceKey): string {
  if (key === null) return ''
  if (typeof key === 'number') return `[${key}]`
  return `["${key.replace(/["\\]|[$%]\{|(?! )[\p{C}\p{Z}]/gu, (special) => ESCAPES[special] ?? escapeCodePoint(special))}"]`
}

function escapeCodePoint(character: string): string {
  const hex = (character.codePointAt(0) ?? 0).toString(16)
  return hex.length > 4 ? `\\U${hex.padStart(8, '0')}` : `\\u${hex.padStart(4, '0')}`
}

export function formatAddress(address: Address): string {
  return address.map(({ name, key }) => name + formatKey(key)).join('.')
}

export function joinAddress(module: string, rest: string): string {
  return module && rest ? `${module}.${rest}` : module || rest
}

export function parseAddress(text: string): Address | null {
  if (text === '') return []
  const { expression } = parseExpressionText(text)
  return expression ? addressOf(expression) : null
}

/** Null unless the expression is a static reference to a module or a resource. */
export function addressOf(expression: Expression): Address | null {
  const tokens = tokensOf(expression)
  if (!tokens) return null
  const steps: Step[] = []
  while (tokens.length > 0) {
    if (steps.length > 0 && !isModuleStep(steps.at(-1))) return null
    if (tokens[0] === 'resource' && typeof tokens[2] === 'string') tokens.shift()
    const size = tokens[0] === 'data' ? 3 : 2
    const names = tokens.splice(0, size)
    if (names.length < size || names.some((name) => typeof name !== 'string')) return null
    const next = tokens[0]
    if (typeof next === 'object') tokens.shift()
    steps.push({ name: names.join('.'), key: typeof next === 'object' ? next.key : null })
  }
  return steps
}

function tokensOf(expression: Expression): (string | { key: InstanceKey })[] | null {
  const tokens: (string | { key: InstanceKey })[] = []
  for (let step = expression; ; step = step.target) {
    if (step.kind === 'variable') return [step.name, ...tokens.reverse()]
    if (step.kind === 'attribute') tokens.push(step.name)
    else if (step.kind !== 'index' || step.key.kind !== 'literal') return null
    else if (typeof step.key.value === 'string' || typeof step.key.value === 'number')
      tokens.push({ key: step.key.value })
    else return null
  }
}
