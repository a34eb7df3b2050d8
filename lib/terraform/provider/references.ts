import { cached } from '@/lib/common/collections'
import type { Expression, ExpressionOf, ForClause } from '@/lib/hcl/ast'
import { plainName, type Reference, STEP } from './schema-uses'

/** What an expression is known to stand for: a resource or a part of one, perhaps gathered in lists or maps. */
export interface Referent extends Reference {
  /** How many lists or maps of the code's own making lie around it. */
  depth: number
  /** How many of the steps spell a plain reference. Terraform checks those before it evaluates anything. */
  staticSteps: number
  /** Whether the next step would still be part of that reference. */
  isStatic: boolean
}

/** The names that `for`, `dynamic`, `each` and `self` introduce. Null for one that stands for no resource. */
export type Bindings = ReadonlyMap<string, Referent | null>

const NOT_RESOURCES = new Set(['var', 'local', 'count', 'each', 'self', 'path', 'terraform', 'data', 'ephemeral'])
const SPLAT_ITEM = '*'
const MAX_DEPTH = 60
const MAX_STEPS = 30

export function referentAt(address: string): Referent {
  return { address, steps: [], depth: 0, staticSteps: 0, isStatic: true }
}

function withStep(from: Referent | null, step: string, isStatic = false): Referent | null {
  if (!from || from.steps.length >= MAX_STEPS) return null
  if (from.depth > 0) return { ...from, depth: from.depth - 1 }
  const staysStatic = from.isStatic && isStatic
  const staticSteps = from.staticSteps + Number(staysStatic)
  return { ...from, steps: [...from.steps, step], staticSteps, isStatic: staysStatic }
}

export function elementOf(collection: Referent | null): Referent | null {
  return withStep(collection, STEP.eachElement)
}

function gathered(element: Referent | null): Referent | null {
  return element && { ...element, depth: element.depth + 1, isStatic: false }
}

function indirect(referent: Referent | null | undefined): Referent | null {
  return referent ? { ...referent, staticSteps: 0, isStatic: false } : null
}

/** The alternatives of a conditional or the items of a list, if those that are known are alike. */
function commonOf(referents: (Referent | null)[]): Referent | null {
  const known = referents.filter((referent) => referent !== null)
  const kinds = new Set(known.map(({ address, steps, depth }) => [address.replace(/[^.]+$/, ''), steps, depth].join()))
  return kinds.size === 1 ? indirect(known[0]) : null
}

/** Follows the references of one module through its locals, `for` expressions and the functions that pick elements. */
export class ReferenceResolver {
  private readonly resolvedLocals = new Map<string, Referent | null>()
  private nesting = 0

  constructor(private readonly locals: ReadonlyMap<string, Expression>) {}

  local(name: string): Referent | null {
    return cached(this.resolvedLocals, name, () => {
      // Ends a cycle.
      this.resolvedLocals.set(name, null)
      const expression = this.locals.get(name)
      return expression ? indirect(this.resolve(expression, new Map())) : null
    })
  }

  bind({ keyName, valueName, collection }: ForClause, outer: Bindings): Bindings {
    const bindings = new Map(outer).set(valueName, elementOf(this.resolve(collection, outer)))
    return keyName ? bindings.set(keyName, null) : bindings
  }

  resolve(expression: Expression, bindings: Bindings): Referent | null {
    if (this.nesting >= MAX_DEPTH) return null
    this.nesting++
    const referent = this.resolveByKind(expression, bindings)
    this.nesting--
    return referent
  }

  private resolveByKind(expression: Expression, bindings: Bindings): Referent | null {
    const resolve = (inner: Expression): Referent | null => this.resolve(inner, bindings)
    switch (expression.kind) {
      case 'variable':
        return indirect(bindings.get(expression.name))
      case 'splat-item':
        return bindings.get(SPLAT_ITEM) ?? null
      case 'wrapped':
        return resolve(expression.inner)
      case 'attribute':
        return this.resolveAttribute(expression, bindings)
      case 'index': {
        const { key } = expression
        const isNumber = key.kind === 'literal' && typeof key.value === 'number'
        return withStep(resolve(expression.target), isNumber ? STEP.number : STEP.key, key.kind === 'literal')
      }
      case 'splat': {
        const item = withStep(resolve(expression.target), STEP.splat)
        return item && gathered(this.resolve(expression.each, new Map(bindings).set(SPLAT_ITEM, item)))
      }
      case 'conditional':
        return commonOf([resolve(expression.whenTrue), resolve(expression.whenFalse)])
      case 'tuple':
        return gathered(commonOf(expression.items.map(resolve)))
      case 'for': {
        const value = indirect(this.resolve(expression.value, this.bind(expression.clause, bindings)))
        return gathered(expression.grouped ? gathered(value) : value)
      }
      case 'call':
        return this.resolveCall(expression, bindings)
      default:
        return null
    }
  }

  private resolveAttribute({ target, name }: ExpressionOf<'attribute'>, bindings: Bindings): Referent | null {
    const step = plainName(name)
    if (target.kind === 'variable') {
      const member = `${target.name}.${name}`
      if (bindings.has(member)) return indirect(bindings.get(member))
      if (!bindings.has(target.name)) {
        if (target.name === 'local') return this.local(name)
        return NOT_RESOURCES.has(target.name) ? null : referentAt(`${plainName(target.name)}.${step}`)
      }
    }
    if (target.kind === 'attribute' && target.target.kind === 'variable') {
      const mode = target.target.name
      if ((mode === 'data' || mode === 'ephemeral') && !bindings.has(mode))
        return referentAt(`${mode}.${plainName(target.name)}.${step}`)
    }
    return withStep(this.resolve(target, bindings), step, true)
  }

  private resolveCall({ name, args, expandLast }: ExpressionOf<'call'>, bindings: Bindings): Referent | null {
    if (expandLast) return null
    const resolved = (): (Referent | null)[] => args.map((argument) => this.resolve(argument, bindings))
    switch (name) {
      case 'try':
      case 'coalesce':
        return commonOf(resolved())
      case 'one':
      case 'element':
        return indirect(elementOf(resolved()[0] ?? null))
      case 'values':
      case 'tolist':
      case 'toset':
      case 'concat':
      case 'coalescelist':
        return gathered(commonOf(resolved().map(elementOf)))
      default:
        return null
    }
  }
}
