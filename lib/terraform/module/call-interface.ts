import { append, unique, uniqueBy } from '@/lib/common/collections'
import { argumentOf, attributeOf, blocksOf, type Body, type Expression, literalText } from '@/lib/hcl/ast'
import { referenceNames, referencesIn, walkAttributes, walkExpression } from '@/lib/hcl/walk'
import { isSensitive, type ModuleConfig } from './config'
import { positionIn } from './files'
import { type AliasRole, ANY_OUTPUT, type CallDetails, type NeededOutput, type Outline } from './outline'
import { repeatOf } from './scope'

// What passes between a module and its callers, beside variables: outputs and provider configurations.

export function moduleInterfaceOf(config: ModuleConfig): Pick<Outline, 'sensitiveOutputs' | 'providerAliases'> {
  return {
    sensitiveOutputs: [...config.outputs].filter(([, { body }]) => isSensitive(body)).map(([name]) => name),
    providerAliases: providerAliasesOf(config),
  }
}

/** By the name of each module call. */
export function callDetailsOf(config: ModuleConfig): Map<string, CallDetails> {
  if (config.calls.size === 0) return new Map()
  const [needed, exposed] = [neededOutputs(config), exposedOutputs(config)]
  return new Map(
    [...config.calls].map(([name, { body }]) => [
      name,
      {
        providers: providerMapOf(body).flatMap(({ key }) => aliasIn(key) ?? []),
        neededOutputs: uniqueBy(needed.get(name) ?? [], (output) => output.name),
        exposedOutputs: unique(exposed.get(name) ?? []).sort(),
      },
    ]),
  )
}

/** The outputs that a reference to a module may name. With `for_each`, its third name is an output or a key. */
export function outputsNamedBy([, call = '', third, fourth]: string[], calls: ModuleConfig['calls']): string[] {
  const body = calls.get(call)?.body
  return [third ?? ANY_OUTPUT, ...(fourth && body && repeatOf(body) === 'for_each' ? [fourth] : [])]
}

/** `aws.east`, which 0.11 wrote in quotes. Null for a default configuration. */
function aliasIn(expression: Expression | undefined): string | null {
  // The name of the provider `null` parses as the keyword.
  if (expression?.kind === 'attribute' && expression.target.kind === 'literal' && expression.target.value === null)
    return `null.${expression.name}`
  const text = literalText(expression) ?? (expression && referenceNames(expression)?.join('.'))
  return text && /^[\w-]+\.[\w-]+$/.test(text) ? text : null
}

function providerMapOf(call: Body): { key: Expression; value: Expression }[] {
  const providers = argumentOf(call, 'providers')
  return providers?.kind === 'object' ? providers.items : []
}

function providerAliasesOf({ files, resources, calls }: ModuleConfig): Record<string, AliasRole> {
  const blocks = files.flatMap(({ hcl }) => hcl.body.blocks)
  const declared = blocks
    .flatMap(({ type, body }) => (type === 'terraform' ? blocksOf(body, 'required_providers') : []))
    .flatMap(({ body }) => body.attributes)
    .flatMap(({ value }) => (value.kind === 'object' ? value.items : []))
    .flatMap(({ key, value }) =>
      literalText(key) === 'configuration_aliases' && value.kind === 'tuple' ? value.items : [],
    )
  const used = [
    ...[...resources.values()].map(({ body }) => attributeOf(body, 'provider')?.value),
    ...[...calls.values()].flatMap(({ body }) => providerMapOf(body).map(({ value }) => value)),
  ]
  const roles = new Map<string, AliasRole>()
  for (const alias of [...declared, ...used].map(aliasIn)) if (alias) roles.set(alias, 'required')
  for (const { type, labels, body } of blocks) {
    const alias =
      type === 'provider' &&
      aliasIn({ kind: 'literal', value: `${labels[0]}.${literalText(attributeOf(body, 'alias')?.value) ?? ''}` })
    if (!alias) continue
    const isEmpty = body.blocks.length === 0 && body.attributes.every(({ name }) => ['alias', 'version'].includes(name))
    roles.set(alias, isEmpty ? 'empty' : 'configured')
  }
  return Object.fromEntries(roles)
}

/** The parts of an expression in which Terraform may pass over a reference that fails. */
function guardedParts(expression: Expression): (Expression | null)[] {
  switch (expression.kind) {
    case 'call':
      return expression.name === 'try' || expression.name === 'can' ? expression.args : []
    case 'conditional':
      return [expression.whenTrue, expression.whenFalse]
    case 'binary':
      return expression.operator === '&&' || expression.operator === '||' ? [expression.left, expression.right] : []
    case 'for':
      return [expression.key, expression.value, expression.filter]
    case 'template-for':
      return [expression.body]
    default:
      return []
  }
}

function neededOutputs({ files, calls, locals, outputs, resources }: ModuleConfig): Map<string, NeededOutput[]> {
  // An override file replaces expressions, and those are no longer evaluated.
  const inEffect = new Set<Expression>(locals.values())
  for (const { body } of [...calls.values(), ...outputs.values(), ...resources.values()])
    walkAttributes(body, ({ value }) => inEffect.add(value))

  const needed = new Map<string, NeededOutput[]>()
  for (const file of files) {
    for (const block of file.hcl.body.blocks) {
      walkAttributes(block.body, ({ name, value, line }) => {
        if (name === 'depends_on' || !(inEffect.has(value) || block.type === 'provider')) return
        const skipped = new Set<Expression>()
        walkExpression(value, (part) => {
          if (skipped.has(part)) return
          for (const guarded of guardedParts(part)) if (guarded) walkExpression(guarded, (below) => skipped.add(below))
          const [call, output] = outputReadBy(part, calls) ?? []
          if (call && output) append(needed, call, { name: output, ...positionIn(file, line) })
        })
      })
    }
  }
  return needed
}

/** For `module.a.b`, `module.a[0].b` and `module.a[*].b`. With `for_each`, the `b` of `module.a.b` is a key. */
function outputReadBy(expression: Expression, calls: ModuleConfig['calls']): [string, string] | null {
  if (expression.kind !== 'attribute' && expression.kind !== 'splat') return null
  const [root, call = '', output] = referenceNames(expression) ?? []
  const body = calls.get(call)?.body
  if (root !== 'module' || !body || !output || referenceNames(expression.target)?.length !== 2) return null
  const isIndexed = expression.target.kind === 'index'
  const repeat = repeatOf(body)
  const picksInstance =
    expression.kind === 'splat'
      ? !isIndexed && repeat !== 'for_each'
      : isIndexed === (repeat === 'count' || repeat === 'for_each')
  return picksInstance ? [call, output] : null
}

/** Works back from where Terraform refuses a sensitive value, through locals and the arguments of resources. */
function exposedOutputs({ calls, locals, outputs, resources }: ModuleConfig): Map<string, string[]> {
  const pending = new Set<Expression | undefined>()
  const addAll = (body: Body): void =>
    walkAttributes(body, ({ name, value }) => name !== 'depends_on' && pending.add(value))
  for (const { body } of outputs.values()) if (!isSensitive(body)) pending.add(attributeOf(body, 'value')?.value)
  for (const { body } of resources.values())
    walkAttributes(body, ({ name, value }) => name === 'for_each' && pending.add(value))
  // What another module does with an input is not followed.
  for (const { body } of calls.values()) addAll(body)

  const exposed = new Map<string, string[]>()
  for (const expression of pending) {
    for (const names of expression ? referencesIn(expression) : []) {
      const [root, second = ''] = names
      if (root === 'local') pending.add(locals.get(second))
      if (root === 'module') for (const output of outputsNamedBy(names, calls)) append(exposed, second, output)
      const length = root === 'data' ? 3 : 2
      const body = resources.get(names.slice(0, length).join('.'))?.body
      const member = names[length]
      if (body && member === undefined) addAll(body)
      else if (body && member) {
        pending.add(attributeOf(body, member)?.value)
        for (const block of body.blocks) if (block.type === member || block.labels[0] === member) addAll(block.body)
      }
    }
  }
  return exposed
}
