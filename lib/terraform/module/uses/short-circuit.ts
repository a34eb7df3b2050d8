import { type Expression, type ExpressionOf, literalText } from '@/lib/hcl/ast'
import { childrenOf, walkExpression } from '@/lib/hcl/walk'

/** What the left side of `&&` or `||` makes sure of. */
interface Guard {
  kind: 'not-null' | 'has-elements' | 'evaluates'
  /** The reference, as `pathOf` spells it. */
  subject: string
}

/** A failure inside these is caught. */
const CATCHING = new Set(['try', 'can'])
const TAKES_NULL = new Set([
  'coalesce',
  'merge',
  'jsonencode',
  'yamlencode',
  'tostring',
  'tonumber',
  'tobool',
  'tolist',
  'tomap',
  'toset',
  'sensitive',
  'nonsensitive',
  'issensitive',
])
const FIRST_INSTANCE = /^(module|(data\.)?[a-z\d]+_\w+)\.[\w-]+\.0$/
const MAX_OPERANDS = 50

/** `var.a[0].b`, for a reference whose keys are constants or references. */
function pathOf(expression: Expression | undefined): string | null {
  let path = ''
  for (let step = expression; step; step = step.target) {
    if (step.kind === 'variable') return step.name + path
    if (step.kind === 'attribute') path = `.${step.name}${path}`
    else if (step.kind !== 'index') return null
    else path = `.${step.key.kind === 'literal' ? String(step.key.value) : `[${pathOf(step.key)}]`}${path}`
  }
  return null
}

function isNull(expression: Expression): boolean {
  return expression.kind === 'literal' && expression.value === null
}

function isLogical(expression: Expression): expression is ExpressionOf<'binary'> {
  return expression.kind === 'binary' && (expression.operator === '&&' || expression.operator === '||')
}

/** Every `&&` and `||` whose failure is not caught. */
export function logicalOperationsIn(root: Expression): ExpressionOf<'binary'>[] {
  const operations: ExpressionOf<'binary'>[] = []
  walkUncaught(root, (expression) => {
    if (isLogical(expression)) operations.push(expression)
  })
  return operations
}

/** Whether the right side would fail in just the case that the left side rules out. */
export function needsShortCircuit(
  { left, operator, right }: ExpressionOf<'binary'>,
  locals: ReadonlyMap<string, Expression> = new Map(),
): boolean {
  const guards = withLocals(operandsOf(left, operator), locals).flatMap(guardsIn)
  return (guards.length > 0 && failsWithout(guards, right)) || takesOptionalInstance(left, right)
}

/** Adds the local values that the operands name as conditions, since one of them may hold the guard. */
function withLocals(operands: Expression[], locals: ReadonlyMap<string, Expression>): Expression[] {
  const all = new Set(operands)
  const follow = (condition: Expression): void => {
    const operand = condition.kind === 'unary' ? condition.operand : condition
    const path = pathOf(operand)
    const local = path?.startsWith('local.') && locals.get(path.slice('local.'.length))
    if (local) all.add(local)
    else if (isLogical(operand)) all.add(operand.left).add(operand.right)
  }
  for (const condition of all) if (all.size < MAX_OPERANDS) follow(condition)
  return [...all]
}

/** As in `var.enabled && aws_eip.this[0].vpc`: a block that is indexed like this mostly has a `count` of 0 or 1. */
function takesOptionalInstance(left: Expression, right: Expression): boolean {
  const instancesIn = (side: Expression): string[] => {
    const paths: string[] = []
    walkUncaught(side, (part) => {
      const path = part.kind === 'index' ? pathOf(part) : null
      if (path && FIRST_INSTANCE.test(path)) paths.push(path)
    })
    return paths
  }
  const taken = instancesIn(right)
  return taken.length > 0 && taken.some((path) => !instancesIn(left).includes(path))
}

function operandsOf(chain: Expression, operator: string): Expression[] {
  const operands: Expression[] = []
  let rest = chain
  for (; rest.kind === 'binary' && rest.operator === operator && operands.length < MAX_OPERANDS; rest = rest.left)
    operands.push(rest.right)
  return operands.length < MAX_OPERANDS ? [...operands, rest] : operands
}

function guardsIn(operand: Expression): Guard[] {
  const guards: Guard[] = []
  const add = (kind: Guard['kind'], subject: string | null): void => void (subject && guards.push({ kind, subject }))
  walkExpression(operand, (part) => {
    if (part.kind === 'binary' && (isNull(part.left) || isNull(part.right))) {
      const tested = isNull(part.left) ? part.right : part.left
      if (tested.kind !== 'call') add('not-null', pathOf(tested))
      else if (tested.name === 'try') add('evaluates', pathOf(tested.args[0]))
      else if (tested.name === 'lookup') add('evaluates', memberPath(tested.args[0], tested.args[1]))
    }
    if (part.kind === 'binary' && part.right.kind === 'tuple' && part.right.items.length === 0)
      add('has-elements', pathOf(part.left))
    if (part.kind !== 'call') return
    const [first, second] = part.args
    if (part.name === 'length') add('has-elements', pathOf(first))
    const isConverted = first?.kind === 'call' && first.name.startsWith('to')
    if (part.name === 'can') add('evaluates', pathOf(isConverted ? first.args[0] : first))
    if (part.name === 'contains' && first?.kind === 'call' && first.name === 'keys')
      add('evaluates', memberPath(first.args[0], second))
  })
  return guards
}

function memberPath(target: Expression | undefined, key: Expression | undefined): string | null {
  return target && key ? pathOf({ kind: 'index', target, key }) : null
}

function failsWithout(guards: Guard[], right: Expression): boolean {
  const isGuarded = (kind: Guard['kind'], expression: Expression | undefined): boolean =>
    guards.some((guard) => guard.kind === kind && guard.subject === pathOf(expression))
  const mayBeNull = (expression: Expression): boolean => isGuarded('not-null', expression)
  const mayNotEvaluate = (expression: Expression): boolean => isGuarded('evaluates', expression)
  let fails = mayBeNull(right)
  walkUncaught(right, (part) => {
    // A plain name always evaluates, so `can(tonumber(var.size))` guards only what is done with it.
    const isPlainName = /^(var|local|each)\.[\w-]+$|^[\w-]+$/.test(pathOf(part) ?? '')
    fails ||=
      (!isPlainName && mayNotEvaluate(part)) ||
      operandsThatRefuseNull(part).some((operand) => mayBeNull(operand) || mayNotEvaluate(operand)) ||
      (part.kind === 'index' && literalText(part.key) === null && isGuarded('has-elements', part.target)) ||
      (part.kind === 'call' &&
        ['element', 'one', 'max', 'min', 'sum'].includes(part.name) &&
        isGuarded('has-elements', part.args[0]))
  })
  return fails
}

function operandsThatRefuseNull(expression: Expression): Expression[] {
  switch (expression.kind) {
    case 'attribute':
      return [expression.target]
    case 'index':
      return [expression.target, expression.key]
    case 'template':
      return expression.parts
    case 'unary':
      return [expression.operand]
    case 'binary':
      return expression.operator === '==' || expression.operator === '!=' ? [] : [expression.left, expression.right]
    case 'for':
      return [expression.clause.collection]
    case 'call':
      return TAKES_NULL.has(expression.name) ? [] : expression.args
    default:
      return []
  }
}

/** Leaves out the arguments of `try` and `can`. */
function walkUncaught(root: Expression, visit: (expression: Expression) => void): void {
  const pending: (Expression | null)[] = [root]
  while (pending.length > 0) {
    const expression = pending.pop()
    if (!expression || (expression.kind === 'call' && CATCHING.has(expression.name))) continue
    visit(expression)
    for (const child of childrenOf(expression)) pending.push(child)
  }
}
