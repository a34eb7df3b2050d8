import { append } from '@/lib/common/collections'
import type { Expression, ExpressionOf, ForClause } from './ast'
import { LIMITS } from './limits'
import { applyAttribute, applyBinary, applyIndex, applyUnary, opaque } from './operators'
import { ArgumentError, LimitError, type Scope, withNames } from './scope'
import {
  booleanOf,
  concatenate,
  failure,
  type Fault,
  HclObject,
  HclSet,
  itemsOf,
  textOf,
  Unknown,
  unread,
  type Value,
} from './values'

const SPLAT_ITEM = '*'

/** Never throws. What fails or cannot be known becomes an `Unknown`, and spoils only what depends on it. */
export function evaluate(expression: Expression, scope: Scope): Value {
  const { budget } = scope
  const { depth, isAttempting } = budget
  budget.isAttempting = false
  try {
    return valueOf(expression, scope)
  } catch (error) {
    budget.depth = depth
    if (error instanceof LimitError) return budget.noting(unread({ message: error.message }))
    // Deferred entries can chain through any number of maps, which no count of open expressions sees.
    if (error instanceof RangeError)
      return budget.noting(unread({ message: 'a value is too large or nests too deeply' }))
    throw error
  } finally {
    budget.isAttempting = isAttempting
  }
}

function valueOf(expression: Expression, scope: Scope): Value {
  if (expression.kind === 'literal') return expression.value
  scope.budget.spend(1)
  if (++scope.budget.depth > LIMITS.evaluationDepth) {
    throw new LimitError(`expressions depend on each other deeper than the limit of ${LIMITS.evaluationDepth} levels`)
  }
  const value = compute(expression, scope)
  scope.budget.depth--
  return value
}

function compute(expression: Exclude<Expression, { kind: 'literal' }>, scope: Scope): Value {
  switch (expression.kind) {
    case 'template':
      return joinTemplate(
        expression.parts.map((part) => valueOf(part, scope)),
        scope,
      )
    case 'wrapped':
      return valueOf(expression.inner, scope)
    case 'template-for': {
      const scopes = iterate(expression.clause, scope)
      if (scopes instanceof Unknown) return scopes
      return joinTemplate(
        scopes.map((inner) => valueOf(expression.body, inner)),
        scope,
      )
    }
    case 'tuple':
      return expression.items.map((item) => valueOf(item, scope))
    case 'object':
      return computeObject(expression, scope)
    case 'variable':
      return scope.lookup(expression.name)
    case 'splat-item':
      return scope.lookup(SPLAT_ITEM)
    case 'attribute':
      return applyAttribute(valueOf(expression.target, scope), expression.name)
    case 'index':
      return applyIndex(valueOf(expression.target, scope), valueOf(expression.key, scope))
    case 'splat':
      return computeSplat(expression, scope)
    case 'call':
      return computeCall(expression, scope)
    case 'unary':
      return applyUnary(expression.operator, valueOf(expression.operand, scope))
    case 'binary': {
      const { operator, left, right } = expression
      return applyBinary(operator, valueOf(left, scope), valueOf(right, scope), scope.budget)
    }
    case 'conditional': {
      const truth = conditionOf(expression.condition, scope)
      return truth instanceof Unknown ? truth : valueOf(truth ? expression.whenTrue : expression.whenFalse, scope)
    }
    case 'for':
      return computeFor(expression, scope)
  }
}

function conditionOf(expression: Expression, scope: Scope): boolean | Unknown {
  const value = valueOf(expression, scope)
  if (value instanceof Unknown) return opaque(value)
  return booleanOf(value) ?? failure('a condition is not a boolean')
}

function keyOf(expression: Expression, scope: Scope): string | Unknown {
  const value = valueOf(expression, scope)
  return value instanceof Unknown ? opaque(value) : (textOf(value) ?? failure('an object key is not a string'))
}

function joinTemplate(values: Value[], scope: Scope): Value {
  const pieces = values.map((value) => {
    const piece = value instanceof Unknown ? value : (textOf(value) ?? failure('a template holds a non-string'))
    for (const text of piece instanceof Unknown ? piece.knownParts : [piece]) scope.budget.spendOnText(text.length + 1)
    return piece
  })
  return concatenate(pieces)
}

function computeObject({ items }: ExpressionOf<'object'>, scope: Scope): Value {
  const entries: [string, Value][] = []
  for (const item of items) {
    const key = keyOf(item.key, scope)
    if (key instanceof Unknown) return key
    entries.push([key, valueOf(item.value, scope)])
  }
  return new HclObject(entries)
}

function computeSplat({ target, each }: ExpressionOf<'splat'>, scope: Scope): Value {
  const source = valueOf(target, scope)
  if (source instanceof Unknown) return opaque(source)
  const items = source === null ? [] : (itemsOf(source) ?? [source])
  scope.budget.spend(items.length)
  return items.map((item) => valueOf(each, withNames(scope, new Map([[SPLAT_ITEM, item]]))))
}

function pairsOf(collection: Value): [Value, Value][] | Unknown {
  if (collection instanceof Unknown) return opaque(collection)
  if (collection instanceof HclObject) return collection.missing ?? collection.pairs()
  if (collection instanceof HclSet) return collection.items.map((item) => [item, item])
  return Array.isArray(collection) ? [...collection.entries()] : failure('"for" needs a collection')
}

function iterate({ keyName, valueName, collection }: ForClause, scope: Scope): Scope[] | Unknown {
  const pairs = pairsOf(valueOf(collection, scope))
  if (pairs instanceof Unknown) return pairs
  scope.budget.spend(pairs.length)
  return pairs.map(([key, value]) => {
    const names = new Map([[valueName, value]])
    return withNames(scope, keyName === null ? names : names.set(keyName, key))
  })
}

function computeFor(expression: ExpressionOf<'for'>, scope: Scope): Value {
  const scopes = iterate(expression.clause, scope)
  if (scopes instanceof Unknown) return scopes
  const items: Value[] = []
  const groups = new Map<string, Value[]>()
  for (const inner of scopes) {
    const included = expression.filter ? conditionOf(expression.filter, inner) : true
    if (included instanceof Unknown) return included
    if (!included) continue
    const key = expression.key && keyOf(expression.key, inner)
    if (key instanceof Unknown) return key
    const value = valueOf(expression.value, inner)
    if (key === null) items.push(value)
    else if (groups.has(key) && !expression.grouped) return failure('"for" yields one key twice')
    else append(groups, key, value)
  }
  if (!expression.key) return items
  return new HclObject([...groups].map(([key, values]) => [key, expression.grouped ? values : (values[0] ?? null)]))
}

function computeCall({ name, args, expandLast }: ExpressionOf<'call'>, scope: Scope): Value {
  if (name === 'try' || name === 'can') return computeAttempt(name, args, scope)
  const implementation = scope.findFunction(name)
  if (!implementation) return new Unknown(`${name}() is not evaluated`)

  let values = args.map((arg) => valueOf(arg, scope))
  if (expandLast) {
    const last = values.pop()
    const rest = itemsOf(last)
    if (!rest) return last instanceof Unknown ? opaque(last) : failure('"..." needs a list')
    scope.budget.spend(rest.length)
    values = values.concat(rest)
  }
  if (implementation.needs !== 'nothing') {
    const unknown =
      implementation.needs === 'shallow'
        ? values.map(outerUnknownOf).find((found) => found !== null)
        : scope.budget.findUnknown(values)
    if (unknown) return opaque(unknown)
  }
  try {
    return scope.budget.noting(implementation.run(values, scope))
  } catch (error) {
    if (error instanceof ArgumentError) return failure(`${name}(): ${error.message}`)
    throw error
  }
}

function outerUnknownOf(value: Value): Unknown | null {
  if (value instanceof HclObject) return value.missing
  return value instanceof Unknown ? value : null
}

function computeAttempt(name: 'try' | 'can', attempts: Expression[], scope: Scope): Value {
  let fault: Fault | null = null
  for (const attempt of attempts) {
    const { isAttempting } = scope.budget
    scope.budget.isAttempting = true
    const value = valueOf(attempt, scope)
    scope.budget.isAttempting = isAttempting
    const unknown = scope.budget.findUnknown(value)
    fault = unknown?.fault ?? fault
    if (unknown?.isError) continue
    if (name === 'can') return unknown ? opaque(unknown) : true
    // An unknown attempt may yet fail, and then the result is a later one: its known pieces prove nothing.
    return value instanceof Unknown ? opaque(value) : value
  }
  if (name === 'can') return false
  return fault ? unread(fault, true) : failure('no expression in try() succeeded')
}
