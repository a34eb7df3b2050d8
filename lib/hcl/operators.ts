import type { BinaryOperator } from './ast'
import type { Budget } from './scope'
import {
  booleanOf,
  exactNumber,
  failure,
  HclObject,
  HclSet,
  identityOf,
  numberOf,
  textOf,
  Unknown,
  type Value,
} from './values'

type NumericOperator = Exclude<BinaryOperator, '==' | '!=' | '&&' | '||'>

const NUMERIC: Record<NumericOperator, (a: number, b: number) => number | boolean> = {
  '<': (a, b) => a < b,
  '<=': (a, b) => a <= b,
  '>': (a, b) => a > b,
  '>=': (a, b) => a >= b,
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
  '%': (a, b) => a % b,
}

export function applyBinary(operator: BinaryOperator, left: Value, right: Value, budget: Budget): Value {
  if (operator === '&&' || operator === '||') return applyLogical(operator === '||', left, right)
  if (operator === '==' || operator === '!=') {
    const equal = areEqual(left, right, budget)
    return equal instanceof Unknown ? opaque(equal) : equal === (operator === '==')
  }
  if (left instanceof Unknown) return opaque(left)
  if (right instanceof Unknown) return opaque(right)
  const [a, b] = [numberOf(left), numberOf(right)]
  if (a === null || b === null) return failure(`"${operator}" needs numbers`)
  const result = NUMERIC[operator](a, b)
  if (typeof result === 'boolean') return result
  // Terraform computes with far more digits, so 0.1 + 0.2 is 0.3 there.
  return exactNumber(operator === '/' || Number.isInteger(result) ? result : Number(result.toPrecision(15)))
}

function areEqual(left: Value, right: Value, budget: Budget): boolean | Unknown {
  if (left instanceof Unknown) return right instanceof Unknown && right.isError ? right : left
  if (right instanceof Unknown) return right
  if (left === null || right === null) return left === right
  const unknown = budget.findUnknown([left, right])
  if (unknown) return unknown
  if (typeof left !== 'object' || typeof right !== 'object') return left === right
  if (left instanceof HclSet !== right instanceof HclSet || identityOf(left) !== identityOf(right)) return false
  if (left instanceof HclSet && left.items.length > 0) return true
  // A list never equals a tuple, nor a map an object: `var.names == []` is false even when there are none.
  return new Unknown('two collections are compared, and the result depends on their exact types')
}

/** `deciding` is the operand that settles the result whatever the other turns out to be. */
function applyLogical(deciding: boolean, left: Value, right: Value): Value {
  const [a, b] = [booleanOf(left), booleanOf(right)]
  if (left instanceof Unknown && left.isError) return left
  if (a === deciding || b === deciding) return deciding
  // If the unread operand were known, it might have decided the result.
  if (right instanceof Unknown && right.fault) return right.derived()
  if (left instanceof Unknown) return opaque(left)
  if (right instanceof Unknown) return opaque(right)
  return a === null || b === null ? failure('a logical operator needs booleans') : !deciding
}

export function applyUnary(operator: '!' | '-', operand: Value): Value {
  if (operand instanceof Unknown) return opaque(operand)
  if (operator === '!') {
    const truth = booleanOf(operand)
    return truth === null ? failure('"!" needs a boolean') : !truth
  }
  const number = numberOf(operand)
  return number === null ? failure('"-" needs a number') : 0 - number
}

export function applyIndex(target: Value, key: Value): Value {
  if (target instanceof Unknown) return opaque(target)
  if (key instanceof Unknown) return opaque(key)
  if (target instanceof HclObject) {
    const name = textOf(key)
    const member = name === null ? undefined : target.get(name)
    return member === undefined ? failure('a map has no element with the given key') : member
  }
  if (target instanceof HclSet) return failure('a set cannot be indexed')
  const item = Array.isArray(target) ? target[numberOf(key) ?? -1] : undefined
  return item === undefined ? failure('an index is invalid') : item
}

export function applyAttribute(target: Value, name: string): Value {
  if (target instanceof Unknown) return opaque(target)
  const member = target instanceof HclObject ? target.get(name) : undefined
  return member === undefined ? failure(`there is no attribute "${name}"`) : member
}

/** The known pieces of a string say nothing about a value computed from it. */
export function opaque(unknown: Unknown): Unknown {
  return new Unknown(unknown.reason, unknown.isError, undefined, unknown.fault)
}
