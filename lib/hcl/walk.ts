import type { Attribute, Body, Expression } from './ast'

/** Visits every subexpression. Long operator chains nest deeply, so this does not recurse. */
export function walkExpression(root: Expression, visit: (expression: Expression) => void): void {
  const pending: (Expression | null)[] = [root]
  while (pending.length > 0) {
    const expression = pending.pop()
    if (!expression) continue
    visit(expression)
    for (const child of childrenOf(expression)) pending.push(child)
  }
}

export function childrenOf(expression: Expression): (Expression | null)[] {
  switch (expression.kind) {
    case 'literal':
    case 'variable':
    case 'splat-item':
      return []
    case 'template':
      return expression.parts
    case 'wrapped':
      return [expression.inner]
    case 'template-for':
      return [expression.clause.collection, expression.body]
    case 'tuple':
      return expression.items
    case 'object':
      return expression.items.flatMap(({ key, value }) => [key, value])
    case 'attribute':
      return [expression.target]
    case 'index':
      return [expression.target, expression.key]
    case 'splat':
      return [expression.target, expression.each]
    case 'call':
      return expression.args
    case 'unary':
      return [expression.operand]
    case 'binary':
      return [expression.left, expression.right]
    case 'conditional':
      return [expression.condition, expression.whenTrue, expression.whenFalse]
    case 'for':
      return [expression.clause.collection, expression.key, expression.value, expression.filter]
  }
}

export function walkAttributes(body: Body, visit: (attribute: Attribute) => void): void {
  for (const attribute of body.attributes) visit(attribute)
  for (const block of body.blocks) walkAttributes(block.body, visit)
}

/** The names along a reference, without its keys: `module.a[0].b` gives module, a, b. */
export function referenceNames(expression: Expression): string[] | null {
  const names: string[] = []
  for (let step = expression; ;) {
    if (step.kind === 'variable') return [step.name, ...names.reverse()]
    if (step.kind === 'attribute') names.push(step.name)
    else if (step.kind === 'splat') {
      let each = step.each
      for (; each.kind === 'attribute' || each.kind === 'index'; each = each.target) {
        if (each.kind === 'attribute') names.push(each.name)
      }
    } else if (step.kind !== 'index') return null
    step = step.target
  }
}

/** Every whole reference in an expression. `a.b.c` is listed once, not also as `a.b` and `a`. */
export function referencesIn(root: Expression): string[][] {
  const references: string[][] = []
  const partial = new Set<Expression>()
  walkExpression(root, (expression) => {
    if ('target' in expression) partial.add(expression.target)
    const names = partial.has(expression) ? null : referenceNames(expression)
    if (names) references.push(names)
  })
  return references
}
