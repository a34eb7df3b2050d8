import { evaluate } from '@/lib/hcl/evaluate'
import { constantScope } from '@/lib/hcl/functions'
import { parseExpressionText } from '@/lib/hcl/parse'
import { type Scope, withNames } from '@/lib/hcl/scope'
import { toPlain, type Value } from '@/lib/hcl/values'

export function valueOf(source: string, names: Record<string, Value> = {}, scope: Scope = constantScope()): Value {
  const { expression, error } = parseExpressionText(source)
  if (error) throw new Error(`${source} does not parse: ${error.message}`)
  return evaluate(expression, withNames(scope, new Map(Object.entries(names))))
}

/** In the form of the rows of `compatibility/expressions.json`. */
export function resultOf(expression: string, scope: Scope = constantScope()): object {
  const value = valueOf(expression, {}, scope)
  const unknown = scope.budget.findUnknown(value)
  if (!unknown) return { expression, value: toPlain(value) }
  return unknown.isError ? { expression, fails: true } : { expression, unknown: unknown.reason }
}
