import type { HclFunction } from '../scope'
import { exactNumber, HclObject, HclSet, unified, Unknown, type Value } from '../values'
import { boolean, type FunctionTable, integer, list, number, object, reject, shallow, strict, text } from './arguments'

function numeric(compute: (a: number, b: number) => number): HclFunction {
  return strict(([a, b]) => exactNumber(compute(number(a), compute.length > 1 ? number(b) : 0)))
}

function fold(values: Value[], combine: (a: number, b: number) => number): Value {
  return values.length === 0 ? reject('a number is required') : values.map(number).reduce((a, b) => combine(a, b))
}

function parseInteger([digits, base]: Value[]): Value {
  const radix = integer(base)
  if (radix > 36 && radix <= 62) return new Unknown('parseint() is not evaluated above base 36')
  const unsigned = typeof digits === 'string' ? digits.replace(/^[+-]/, '') : ''
  const isValid = radix >= 2 && unsigned !== '' && [...unsigned].every((digit) => !Number.isNaN(parseInt(digit, radix)))
  return isValid ? exactNumber(parseInt(text(digits), radix)) : reject('not an integer')
}

function toMap(value: Value): Value {
  const pairs = object(value).pairs()
  const members = unified(pairs.map(([, member]) => member))
  return new HclObject(pairs.map(([key], index) => [key, members[index] ?? null]))
}

/** Conversions pass null through. */
function conversion(convert: (value: Value) => Value): HclFunction['run'] {
  return ([value = null]) => (value === null ? null : convert(value))
}

const identity: HclFunction = { needs: 'nothing', run: ([value = null]) => value }

export const SCALAR_FUNCTIONS: FunctionTable = {
  abs: numeric(Math.abs),
  ceil: numeric(Math.ceil),
  floor: numeric(Math.floor),
  log: numeric((value, base) => Math.log(value) / Math.log(base)),
  max: strict((values) => fold(values, Math.max)),
  min: strict((values) => fold(values, Math.min)),
  parseint: strict(parseInteger),
  pow: numeric(Math.pow),
  signum: numeric(Math.sign),
  sum: strict(([values]) => fold(list(values), (a, b) => a + b)),

  nonsensitive: identity,
  sensitive: identity,
  tobool: strict(conversion(boolean)),
  tolist: shallow(conversion((value) => unified(list(value)))),
  tomap: shallow(conversion(toMap)),
  tonumber: strict(conversion(number)),
  toset: strict(conversion((value) => new HclSet(list(value)))),
  tostring: strict(conversion(text)),
}
