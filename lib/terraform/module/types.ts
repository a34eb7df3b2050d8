import { type Expression, literalText } from '@/lib/hcl/ast'
import { booleanOf, HclObject, HclSet, itemsOf, numberOf, textOf, Unknown, unread, type Value } from '@/lib/hcl/values'
import { type Budget, LimitError } from '@/lib/hcl/scope'
import { constantOf } from './config'

function keywordOf(type: Expression): string | null {
  if (type.kind === 'variable' || type.kind === 'call') return type.name
  return literalText(type)
}

/** Converts an input to its variable's type, which matters to `for_each` and to comparisons. */
export function convertToType(value: Value, type: Expression | undefined, budget: Budget): Value {
  if (!type || value === null || value instanceof Unknown) return value
  const [inner] = type.kind === 'call' ? type.args : []
  const convertItems = (): Value[] | undefined => itemsOf(value)?.map((item) => convertToType(item, inner, budget))
  switch (keywordOf(type)) {
    case 'string':
      return textOf(value) ?? value
    case 'number':
      return numberOf(value) ?? value
    case 'bool':
      return booleanOf(value) ?? value
    case 'optional':
      return convertToType(value, inner, budget)
    case 'list':
      return convertItems() ?? value
    case 'set': {
      const items = convertItems()
      return items ? toSet(items, budget) : value
    }
    case 'map':
      if (!(value instanceof HclObject)) return value
      return new HclObject(
        value.keys().map((key) => [key, () => convertToType(value.get(key) ?? null, inner, budget)]),
        value.missing,
      )
    case 'object':
      return value instanceof HclObject && inner?.kind === 'object' ? convertObject(value, inner, budget) : value
    default:
      return value
  }
}

/** Members are converted when first used, which may be outside `evaluate`, so this must not throw either. */
function toSet(items: Value[], budget: Budget): Value {
  try {
    const unknown = budget.findUnknown(items)
    return unknown ? unknown.derived() : new HclSet(items)
  } catch (error) {
    if (error instanceof LimitError) return unread({ message: error.message })
    throw error
  }
}

function convertObject(value: HclObject, shape: Extract<Expression, { kind: 'object' }>, budget: Budget): Value {
  return new HclObject(
    shape.items.map(({ key, value: type }) => {
      const name = literalText(key) ?? ''
      const fallback = type.kind === 'call' && type.name === 'optional' ? type.args[1] : undefined
      return [name, () => convertToType(value.get(name) ?? constantOf(fallback) ?? null, type, budget)]
    }),
  )
}

/** A type in one spelling, without the default values of optional attributes. */
export function formatType(type: Expression | undefined): string {
  if (type?.kind === 'tuple') return `[${type.items.map(formatType).join(', ')}]`
  if (type?.kind === 'object') {
    return `{${type.items
      .map(({ key, value }) => `${literalText(key)} = ${formatType(value)}`)
      .sort()
      .join(', ')}}`
  }
  if (type?.kind === 'call') return `${type.name}(${formatType(type.args[0])})`
  const keyword = (type && keywordOf(type)) ?? 'any'
  return keyword === 'list' || keyword === 'map' ? `${keyword}(any)` : keyword
}
