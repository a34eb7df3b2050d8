import type { HclFunction } from '../scope'
import { HclSet, Unknown, type Value } from '../values'
import { boolean, type FunctionTable, integer, list, number, object, reject, shallow, strict, text } from './arguments'

function numeric(compute: (a: number, b: number) => number): HclFunction {
  return strict(([a, b]) => {
    const result = compute(number(a), compute.length > 1 ? number(b) : 0)
    return Number.isFinite(result) ? result : new Unknown('a number is out of range')
  })
}

function fold(values: Value[], combine: (a: number, b: number) => number): Value {
  return values.length === 0 ? reject('a number is required') : values.map(number).reduce((a, b) => combine(a, b))
}

function parseInteger([digits, base]: Value[]): Value {
  const isDigit = (digit: string): boolean => !Number.isNaN(parseInt(digit, integer(base)))
  const unsigned = text(digits).replace(/^[+-]/, '')
  return unsigned && [...unsigned].every(isDigit) ? parseInt(text(digits), integer(base)) : reject('not an integer')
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
  tolist: shallow(conversion(list)),
  tomap: shallow(conversion(object)),
  tonumber: strict(conversion(number)),
  toset: strict(conversion((value) => new HclSet(list(value)))),
  tostring: strict(conversion(text)),
}
