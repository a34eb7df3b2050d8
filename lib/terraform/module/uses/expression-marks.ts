import { type Expression, type ExpressionOf, type ForClause } from '@/lib/hcl/ast'
import { textOf } from '@/lib/hcl/values'
import { childrenOf } from '@/lib/hcl/walk'
import {
  collectionOf,
  doubted,
  isCertain,
  joined,
  type Mark,
  type Marked,
  objectOf,
  once,
  oneOf,
  unionOf,
  UNMARKED,
  whole,
  withMarks,
  withoutOwnMarks,
} from './marks'

export interface MarkScope {
  lookup(name: string): Marked
  /** What a conditional with this condition adds to its result if any of its parts is marked. */
  conditionalMarks: (condition: Expression) => Mark[]
  /** Runs the work, unless the limits of the analysis are used up. */
  limited(work: () => Marked): Marked
}

/** No identifier can have this name. */
const SPLAT_ITEM = '*'

export function withName(scope: MarkScope, name: string, value: () => Marked): MarkScope {
  return {
    limited: scope.limited,
    conditionalMarks: scope.conditionalMarks,
    lookup: (wanted) => (wanted === name ? value() : scope.lookup(wanted)),
  }
}

/** Follows marks through an expression as HCL and Terraform's functions pass them on. */
export function marksOf(expression: Expression | null | undefined, scope: MarkScope): Marked {
  return !expression || expression.kind === 'literal' ? UNMARKED : scope.limited(() => follow(expression, scope))
}

function follow(expression: Expression, scope: MarkScope): Marked {
  const of = (inner: Expression | null | undefined): Marked => marksOf(inner, scope)
  switch (expression.kind) {
    case 'variable':
      return scope.lookup(expression.name)
    case 'splat-item':
      return scope.lookup(SPLAT_ITEM)
    case 'wrapped':
      return of(expression.inner)
    case 'attribute':
      return of(expression.target).member(expression.name)
    case 'index':
      return of(expression.target).member(keyOf(expression.key))
    case 'splat': {
      const target = of(expression.target)
      const inner = withName(scope, SPLAT_ITEM, () => target.member(null))
      return withMarks(
        collectionOf(() => marksOf(expression.each, inner)),
        target.own,
      )
    }
    case 'tuple':
      return objectOf(new Map(expression.items.map((item, index) => [String(index), once(() => of(item))])))
    case 'object': {
      const members = expression.items.map(
        ({ key, value }, index) => [keyOf(key) ?? `?${index}`, once(() => of(value))] as const,
      )
      return withMarks(objectOf(new Map(members)), joined(...expression.items.map(({ key }) => of(key).own)))
    }
    case 'conditional':
      return conditional(expression, scope)
    case 'for': {
      const { own, inner } = iterating(expression.clause, scope)
      const deciding = [expression.key, expression.filter].map((part) => marksOf(part, inner).own)
      return withMarks(
        collectionOf(() => marksOf(expression.value, inner)),
        joined(own, ...deciding),
      )
    }
    case 'template-for': {
      const { own, inner } = iterating(expression.clause, scope)
      return whole(joined(own, marksOf(expression.body, inner).all()))
    }
    case 'call':
      return call(expression, expression.args.map(of))
    default:
      return whole(joined(...childrenOf(expression).map((part) => of(part).all())))
  }
}

function keyOf(key: Expression | undefined): string | null {
  return key?.kind === 'literal' ? textOf(key.value) : null
}

function iterating(
  { keyName, valueName, collection }: ForClause,
  scope: MarkScope,
): { own: readonly Mark[]; inner: MarkScope } {
  const marked = marksOf(collection, scope)
  const withValue = withName(
    scope,
    valueName,
    once(() => marked.member(null)),
  )
  return { own: marked.own, inner: keyName ? withName(withValue, keyName, () => UNMARKED) : withValue }
}

/** The result that is chosen has always kept its marks. Later releases add those of the condition and the other result. */
function conditional({ condition, whenTrue, whenFalse }: ExpressionOf<'conditional'>, scope: MarkScope): Marked {
  const results = [whenTrue, whenFalse].map((result) => marksOf(result, scope))
  const marks = joined(marksOf(condition, scope).own, ...results.map(({ own }) => own))
  if (marks.length === 0) return oneOf(results)
  const added = scope.conditionalMarks(condition)
  return withMarks(oneOf(results), marks.some(isCertain) ? added : doubted(added))
}

function call({ name, args: written }: ExpressionOf<'call'>, args: Marked[]): Marked {
  const [first = UNMARKED, , third = UNMARKED] = args
  switch (name.replace(/^core::/, '')) {
    case 'sensitive':
      return withMarks(first, ['declared'])
    case 'nonsensitive':
      return withoutOwnMarks(first)
    case 'can':
    case 'issensitive':
      return UNMARKED
    case 'try':
      return unionOf([first, oneOf([UNMARKED, ...args.slice(1)])])
    case 'keys':
    case 'length':
      return whole(first.own)
    case 'lookup':
      return unionOf([first.member(keyOf(written[1])), oneOf([UNMARKED, third])])
    case 'element':
    case 'one':
      return first.member(null)
    case 'merge':
    case 'tomap':
    case 'tolist':
      return unionOf(args)
    case 'concat':
    case 'values':
    case 'reverse':
    case 'slice':
    case 'coalescelist':
    case 'flatten':
    case 'chunklist':
    case 'setproduct':
    case 'zipmap': {
      const all = unionOf(args)
      const rearranged = { ...collectionOf(() => oneOf(args.map((one) => one.member(null)))), all: () => all.all() }
      return withMarks(rearranged, all.own)
    }
    default:
      return whole(joined(...args.map((argument) => argument.all())))
  }
}
