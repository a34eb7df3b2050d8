import { attributeOf, type Block, type Body, type Expression, type ExpressionOf, literalText } from '@/lib/hcl/ast'
import { referenceNames, referencesIn, walkExpression } from '@/lib/hcl/walk'
import type { FeatureId } from '../../compatibility/features'
import { nameOf } from '../../compatibility/names'
import type { RecordUse } from './recorder'

const NAMED_OBJECTS = new Set(['terraform', 'tofu', 'path'])
const REMOTE_STATE_ATTRIBUTES = new Set(['outputs', 'backend', 'config', 'defaults', 'workspace'])

/** Every call of a function. The constructors in a type, such as `list(string)`, are none. */
export function callsIn(root: Expression): ExpressionOf<'call'>[] {
  const calls: ExpressionOf<'call'>[] = []
  const inTypes = new Set<Expression>()
  walkExpression(root, (expression) => {
    if (expression.kind !== 'call' || inTypes.has(expression)) return
    calls.push(expression)
    const type = expression.name === 'convert' && expression.args[1]
    if (type) walkExpression(type, (part) => inTypes.add(part))
  })
  return calls
}

export function featuresOfFunction(name: string): FeatureId[] {
  if (name.startsWith('core::')) return ['core-function', nameOf('function', name.slice('core::'.length))]
  const isOfPlugin = name.startsWith('provider::') && !name.startsWith('provider::terraform::')
  return [isOfPlugin ? 'provider-function' : nameOf('function', name)]
}

/** References other than to the names that `for` introduces. */
export function freeReferences(expression: Expression): string[][] {
  const bound = new Set<string | null | undefined>()
  walkExpression(expression, (inner) => {
    if ('clause' in inner) bound.add(inner.clause.keyName).add(inner.clause.valueName)
  })
  return referencesIn(expression).filter(([root]) => !bound.has(root))
}

/** The name that a `dynamic` block introduces. */
export function iteratorOf({ labels: [label = ''], body }: Block): string {
  const iterator = attributeOf(body, 'iterator')?.value
  return iterator ? (literalText(iterator) ?? referenceNames(iterator)?.[0] ?? '') : label
}

export function iteratorsIn({ blocks }: Body): string[] {
  return blocks.flatMap((block) => [
    ...(block.type === 'dynamic' ? [iteratorOf(block)] : []),
    ...iteratorsIn(block.body),
  ])
}

/** @param reservedTypes the types of the file's resources that some release reserves */
export function inspectReference(names: string[], line: number, reservedTypes: Set<string>, use: RecordUse): void {
  const [root = '', second, third, fourth] = names
  if (!second) return
  if (reservedTypes.has(`${root}.${second}`)) use(nameOf('resource-type', root), line)
  else if (NAMED_OBJECTS.has(root)) use(nameOf('object', root, second), line)
  else if (root === 'resource' && third) use('object:resource', line)
  else if (root === 'data' && second === 'terraform_remote_state' && fourth && !REMOTE_STATE_ATTRIBUTES.has(fourth))
    use('output-without-outputs', line)
}
