import { opaque } from '../operators'
import type { Scope } from '../scope'
import { concatenate, identityOf, textOf, Unknown, type Value } from '../values'
import { boolean, integer, number, reject, text } from './arguments'

const VERB = /%([-+# 0]*)(\d*)(?:\.(\d*))?(?:\[(\d+)\])?([a-zA-Z%]?)/g
const BASES: Record<string, number> = { d: 10, b: 2, o: 8, x: 16, X: 16 }

/** Terraform's `format`. An unknown argument leaves the text around it known. */
export function format([specification, ...args]: Value[], scope: Scope): Value {
  if (specification instanceof Unknown) return opaque(specification)
  const template = text(specification)
  const pieces: (string | Unknown)[] = []
  let position = 0
  let next = 0
  let used = 0
  for (const match of template.matchAll(VERB)) {
    const [whole, flags = '', width = '', precision, index, verb = ''] = match
    pieces.push(template.slice(position, match.index))
    position = match.index + whole.length
    if (verb === '') reject('the format is invalid')
    if (verb === '%') {
      pieces.push('%')
      continue
    }
    if (index) next = Number(index) - 1
    const value = args[next++]
    used = Math.max(used, next)
    if (value === undefined) reject('too few arguments')
    scope.budget.spendOnText(Number(width))
    const unknown = scope.budget.findUnknown(value)
    if (unknown) {
      pieces.push(whole === '%s' && unknown === value ? unknown : opaque(unknown))
      continue
    }
    const rendered = render(verb, flags, precision === undefined ? undefined : Number(precision), value)
    pieces.push(pad(rendered, flags, Number(width)))
  }
  if (used < args.length) reject('too many arguments')
  scope.budget.spendOnText(template.length)
  return concatenate([...pieces, template.slice(position)])
}

function render(verb: string, flags: string, precision: number | undefined, value: Value): string | Unknown {
  const base = BASES[verb]
  if (base) {
    const digits = integer(value).toString(base)
    return signed(verb === 'X' ? digits.toUpperCase() : digits, flags)
  }
  if (verb === 's') return text(value).slice(0, precision)
  if (verb === 'q') return JSON.stringify(text(value))
  if (verb === 't') return String(boolean(value))
  if (verb === 'v') return (flags.includes('#') ? null : textOf(value)) ?? identityOf(value)
  if (verb === 'f') return signed(number(value).toFixed(Math.min(precision ?? 6, 100)), flags)
  return new Unknown(`the format verb %${verb} is not evaluated`)
}

function signed(digits: string, flags: string): string {
  return flags.includes('+') && !digits.startsWith('-') ? `+${digits}` : digits
}

function pad(rendered: string | Unknown, flags: string, width: number): string | Unknown {
  if (rendered instanceof Unknown) return rendered
  if (flags.includes('-')) return rendered.padEnd(width)
  if (!flags.includes('0')) return rendered.padStart(width)
  const sign = /^[+-]/.exec(rendered)?.[0] ?? ''
  return sign + rendered.slice(sign.length).padStart(width - sign.length, '0')
}
