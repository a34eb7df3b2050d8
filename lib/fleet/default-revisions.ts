import { cached } from '@/lib/common/collections'
import { argumentOf, attributeOf, type Expression, literalText } from '@/lib/hcl/ast'
import { Budget, LimitError } from '@/lib/hcl/scope'
import { identityOf, type Value } from '@/lib/hcl/values'
import { constantOf, type ModuleConfig } from '@/lib/terraform/module/config'
import type { ModuleNode } from '@/lib/terraform/module/tree'
import { formatType } from '@/lib/terraform/module/types'

const POSITIONS = new Set(['line', 'start', 'end'])

/**
 * Numbers the distinct defaults that each variable has had over a repo's tags. The values are compared here, in memory.
 * Not even a digest is kept, since a short value can be guessed from one.
 */
export class DefaultRevisions {
  private readonly seen = new Map<string, Map<string, number>>()
  private readonly byConfig = new WeakMap<ModuleConfig, [string, string][]>()

  /** Call for each tag in order. Returns `CatalogueTag.defaults`. */
  add(modules: { subdir: string; node: ModuleNode }[]): Record<string, Record<string, number>> {
    return Object.fromEntries(
      modules.map(({ subdir, node }) => {
        const [own, tofu] = [node, node.forTofu].map((one) => new Map(one ? this.defaultsOf(one.config) : []))
        const numbers = [...new Set([...(own?.keys() ?? []), ...(tofu?.keys() ?? [])])].map((name) => {
          const values = cached(this.seen, `${subdir}\n${name}`, () => new Map<string, number>())
          const value = [...new Set([own?.get(name), tofu?.get(name)])].filter(Boolean).join('\n')
          return [name, cached(values, value, () => values.size)] as const
        })
        return [subdir, Object.fromEntries(numbers.filter(([, number]) => number > 0))]
      }),
    )
  }

  private defaultsOf(config: ModuleConfig): [string, string][] {
    return cached(this.byConfig, config, () =>
      [...config.variables].flatMap(([name, { body }]): [string, string][] => {
        const [value, type] = [argumentOf(body, 'default'), attributeOf(body, 'type')?.value]
        return [
          ...(value ? [[name, identityIn(value, type)] as [string, string]] : []),
          ...attributeDefaults(name, type),
        ]
      }),
    )
  }
}

/** Those of `optional(TYPE, DEFAULT)`, each under a path such as `rules.port`. */
function attributeDefaults(path: string, type: Expression | undefined): [string, string][] {
  if (type?.kind === 'tuple') return type.items.flatMap((item, index) => attributeDefaults(`${path}.${index}`, item))
  if (type?.kind === 'object')
    return type.items.flatMap(({ key, value }) => attributeDefaults(`${path}.${literalText(key)}`, value))
  if (type?.kind !== 'call') return []
  const [inner, value] = type.args
  const below = attributeDefaults(path, inner)
  return type.name === 'optional' ? [[path, value ? identityIn(value, inner) : 'null'], ...below] : below
}

/** Equal for equal values, however they are written. */
function identityIn(expression: Expression, type: Expression | undefined): string {
  const value = constantOf(expression) ?? null
  if (!isKnown(value))
    return JSON.stringify(expression, (key, part: unknown) => (POSITIONS.has(key) ? undefined : part))
  // A primitive is converted to its declared type, so that `"1"` and `1` are one value.
  const isPrimitive = typeof value !== 'object' && type !== undefined && formatType(type) !== 'any'
  return identityOf(isPrimitive ? String(value) : value)
}

function isKnown(value: Value): boolean {
  try {
    return new Budget().findUnknown(value) === null
  } catch (error) {
    if (error instanceof LimitError) return false
    throw error
  }
}
