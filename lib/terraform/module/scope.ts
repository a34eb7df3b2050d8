import { cached } from '@/lib/common/collections'
import { formatNumber } from '@/lib/common/text'
import { argumentOf, attributeOf, blocksOf, type Body, type Expression, literalText } from '@/lib/hcl/ast'
import { evaluate } from '@/lib/hcl/evaluate'
import { PURE_FUNCTIONS } from '@/lib/hcl/functions'
import { FILE_FUNCTION_NAMES, type FileAccess, fileFunctions } from '@/lib/hcl/functions/files'
import { type Budget, type HclFunction, type Scope, withNames } from '@/lib/hcl/scope'
import { booleanOf, HclObject, HclSet, numberOf, textOf, Unknown, unread, type Value } from '@/lib/hcl/values'
import { walkExpression } from '@/lib/hcl/walk'
import type { InstanceKey } from '../address'
import { constantOf, isSensitive, type ModuleConfig } from './config'
import { convertToType } from './types'

const MAX_INSTANCES = 100_000

export const SENSITIVE = new Unknown('it depends on a sensitive variable')

export interface Inputs {
  /** The value that a caller passes for a variable, or undefined if it passes none. */
  (name: string): Value | undefined
  /** The same, with all that comes from a sensitive variable unknown. Absent where nothing does. */
  masked?: Inputs
}

export interface ModuleEnvironment {
  config: ModuleConfig
  inputs: Inputs
  workspace: string | Unknown
  budget: Budget
  paths?: { module: Value; root: Value; cwd: Value }
  files?: FileAccess
  /** Makes this a masked scope, in which sensitive variables are unknown: the same instance with their values. */
  unmasked?: ModuleScope
  /** The outputs of one instance of a module that this one calls. */
  outputsOf?: (call: string, instance: BlockInstance) => Value
}

export type Repeat = 'count' | 'for_each' | 'enabled' | null

export interface BlockInstance {
  key: InstanceKey
  /** The module's scope, with `count` or `each`. */
  scope: Scope
}

export function repeatOf(body: Body): Repeat {
  if (attributeOf(body, 'count')) return 'count'
  if (attributeOf(body, 'for_each')) return 'for_each'
  return attributeOf(blocksOf(body, 'lifecycle')[0]?.body, 'enabled') ? 'enabled' : null
}

/** Most instances are only counted, so the scope is made when it is first asked for. */
class RepeatedInstance implements BlockInstance {
  private made: Scope | undefined

  /** @param key a number for `count`, and text for `for_each` */
  constructor(
    private readonly outer: Scope,
    readonly key: string | number,
    private readonly value: Value = null,
  ) {}

  get scope(): Scope {
    if (this.made) return this.made
    const { key, value } = this
    const [name, members] =
      typeof key === 'number' ? ['count', HclObject.of({ index: key })] : ['each', HclObject.of({ key, value })]
    return (this.made = withNames(this.outer, new Map([[name, members]])))
  }
}

/** The names that expressions see in one instance of a module. Each is worked out when first used. */
export class ModuleScope implements Scope {
  readonly budget: Budget
  private readonly namespaces = new Map<string, Value>()
  private readonly expansions = new Map<Body, BlockInstance[] | Unknown>()

  constructor(private readonly environment: ModuleEnvironment) {
    this.budget = environment.budget
  }

  readonly findFunction = (name: string): HclFunction | undefined => {
    const { files } = this.environment
    return files && FILE_FUNCTION_NAMES.has(name) ? fileFunctions(files).get(name) : PURE_FUNCTIONS.get(name)
  }

  lookup(name: string): Value {
    return cached(this.namespaces, name, () => this.namespace(name))
  }

  /** The instances of a resource or module call. */
  expand(body: Body): BlockInstance[] | Unknown {
    return cached(this.expansions, body, () => {
      const repeat = repeatOf(body)
      const single = [{ key: null, scope: this }]
      const attribute =
        repeat && attributeOf(repeat === 'enabled' ? blocksOf(body, 'lifecycle')[0]?.body : body, repeat)
      if (!attribute) return single
      if (this.environment.unmasked) return this.expandMasked(body, attribute.value, this.environment.unmasked)
      const value = evaluate(attribute.value, this)
      if (value instanceof Unknown) return value.derived()
      if (repeat === 'enabled') return booleanOf(value) === false ? [] : single
      return repeat === 'count' ? this.expandCount(value) : this.expandForEach(value)
    })
  }

  /** Stands for every instance of a block whose keys are unknown. */
  anyInstance(cause: Unknown): BlockInstance {
    const names = new Map(Object.entries({ count: cause, each: cause }))
    return { key: null, scope: withNames(this, names) }
  }

  /**
   * Only instance keys are stored, so only they can leak a value. A sensitive variable may therefore decide a count, or
   * choose among keys written in the code.
   */
  private expandMasked(body: Body, expression: Expression, unmasked: ModuleScope): BlockInstance[] | Unknown {
    const instances = unmasked.expand(body)
    if (instances instanceof Unknown) return instances
    if (repeatOf(body) !== 'for_each')
      return instances.map(({ key }) => (key === null ? { key, scope: this } : new RepeatedInstance(this, key)))

    const value = evaluate(expression, this)
    const masked = value instanceof Unknown ? value.derived() : this.expandForEach(value)
    if (!(masked instanceof Unknown)) return masked
    const written = new Set<string | null>()
    walkExpression(expression, (part) => written.add(literalText(part)))
    const keys = instances.map(({ key }) => String(key))
    return keys.every((key) => written.has(key)) ? keys.map((key) => new RepeatedInstance(this, key, masked)) : masked
  }

  private expandCount(value: Value): BlockInstance[] | Unknown {
    // Terraform 0.11 counted with booleans.
    const count = numberOf(value) ?? Number(booleanOf(value) ?? NaN)
    if (!Number.isInteger(count) || count < 0) return new Unknown('count is not a whole number')
    if (count > MAX_INSTANCES) return unread({ message: `count is above the limit of ${formatNumber(MAX_INSTANCES)}` })
    return Array.from({ length: count }, (_, index) => new RepeatedInstance(this, index))
  }

  private expandForEach(value: Value): BlockInstance[] | Unknown {
    // In `enabled ? toset(names) : []` the empty tuple becomes a set.
    if (Array.isArray(value) && value.length === 0) return []
    if (value instanceof HclSet) {
      if (value.items.some((item) => typeof item !== 'string')) return new Unknown('for_each is not a set of strings')
      return value.items.map((item) => new RepeatedInstance(this, textOf(item) ?? '', item))
    }
    if (!(value instanceof HclObject)) return new Unknown('for_each is not a map or a set')
    return value.missing ?? value.pairs().map(([key, member]) => new RepeatedInstance(this, key, member))
  }

  private namespace(name: string): Value {
    const { config, workspace, paths, outputsOf } = this.environment
    switch (name) {
      case 'var':
        return this.lazily(name, config.variables, (variable, { body }) => this.variable(variable, body))
      case 'local':
        return this.lazily(name, config.locals, (_, expression) => evaluate(expression, this))
      case 'module':
        return this.lazily(name, config.calls, (call, { body }) =>
          this.shaped(body, (instance) => outputsOf?.(call, instance) ?? new Unknown(`it depends on module.${call}`)),
        )
      case 'terraform':
      case 'tofu':
        return new HclObject(Object.entries({ workspace, env: workspace }), new Unknown('it depends on the run'))
      case 'path':
        return paths ? HclObject.of(paths) : new Unknown('it depends on where the module is installed')
      default:
        return this.resourcesUnder(name)
    }
  }

  private lazily<Item>(
    namespace: string,
    items: Map<string, Item>,
    compute: (name: string, item: Item) => Value,
  ): Value {
    const entries = [...items].map(([name, item]) => [name, () => compute(name, item)] as const)
    return new HclObject(entries, new Unknown(`it refers to a name that "${namespace}" does not declare`))
  }

  private variable(name: string, body: Body): Value {
    if (this.environment.unmasked && isSensitive(body)) return SENSITIVE
    const given = this.environment.inputs(name)
    const refusesNull = given === null && constantOf(attributeOf(body, 'nullable')?.value) === false
    if (given !== undefined && !refusesNull) return convertToType(given, attributeOf(body, 'type')?.value, this.budget)
    const fallback = argumentOf(body, 'default')
    if (!fallback) return new Unknown(`var.${name} has no value`)
    return convertToType(evaluate(fallback, this), attributeOf(body, 'type')?.value, this.budget)
  }

  /** A resource's attributes are never known, but its instance keys can be, and `for_each` may chain on them. */
  private resourcesUnder(prefix: string): Value {
    const { resources } = this.environment.config
    const names = new Set(
      [...resources.keys()]
        .filter((name) => name.startsWith(`${prefix}.`))
        .map((name) => name.split('.')[prefix.split('.').length] ?? ''),
    )
    const entries = [...names].map((name) => {
      const address = `${prefix}.${name}`
      const body = resources.get(address)?.body
      const attributes = new Unknown(`it depends on ${address}, which is known only when Terraform runs`)
      return [name, () => (body ? this.shaped(body, () => attributes) : this.resourcesUnder(address))] as const
    })
    const others = new Unknown(`it depends on ${prefix}, which is known only when Terraform runs`)
    return entries.length > 0 ? new HclObject(entries, others) : others
  }

  private shaped(body: Body, valueOf: (instance: BlockInstance) => Value): Value {
    const instances = this.expand(body)
    if (instances instanceof Unknown) return instances
    const repeat = repeatOf(body)
    if (repeat === 'count') return instances.map(valueOf)
    if (repeat === 'for_each')
      return new HclObject(instances.map((instance) => [String(instance.key), valueOf(instance)]))
    return instances[0] ? valueOf(instances[0]) : null
  }
}
