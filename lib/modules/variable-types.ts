import { unique } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import { type Expression, literalText } from '@/lib/hcl/ast'
import { parseExpressionText } from '@/lib/hcl/parse'

/**
 * Whether every value that fits the old type reaches the module unchanged under the new one: a part became `any`,
 * or an object gained optional attributes. Both are types as an outline spells them.
 */
export function onlyWidens(from: string, to: string): boolean {
  const [before, after] = [from, to].map((type) => parseExpressionText(type).expression ?? undefined)
  return accepts(after, before)
}

function accepts(wider: Expression | undefined, type: Expression | undefined): boolean {
  if (!wider || !type) return false
  if (isOptional(wider)) return accepts(argumentOf(wider), isOptional(type) ? argumentOf(type) : type)
  if (isOptional(type)) return false
  if (wider.kind === 'variable') return wider.name === 'any' || (type.kind === 'variable' && type.name === wider.name)
  if (wider.kind === 'call')
    return type.kind === 'call' && type.name === wider.name && accepts(argumentOf(wider), argumentOf(type))
  if (wider.kind === 'tuple' && type.kind === 'tuple')
    return wider.items.length === type.items.length && wider.items.every((item, at) => accepts(item, type.items[at]))
  if (wider.kind !== 'object' || type.kind !== 'object') return false

  const added = new Map(wider.items.map(({ key, value }) => [literalText(key), value]))
  // Terraform silently drops an attribute that the type no longer has, so that is no widening.
  for (const { key, value } of type.items) {
    if (!accepts(added.get(literalText(key)), value)) return false
    added.delete(literalText(key))
  }
  return [...added.values()].every(isOptional)
}

function isOptional(type: Expression): boolean {
  return type.kind === 'call' && type.name === 'optional'
}

function argumentOf(type: Expression): Expression | undefined {
  return type.kind === 'call' ? type.args[0] : undefined
}

const LONGEST_SHOWN = 60

/** A verb phrase. Of long types it names the attributes that differ, since they mostly begin alike. */
export function describeTypeChange(from: string, to: string): string {
  if (Math.max(from.length, to.length) <= LONGEST_SHOWN) return `changes from \`${from}\` to \`${to}\``
  const [before, after] = [attributesIn(from), attributesIn(to)]
  const differing = unique([...before, ...after].filter((one) => !before.includes(one) || !after.includes(one)))
  const names = unique(differing.map((attribute) => `\`${attribute.split(' ')[0]}\``))
  return names.length > 0 ? `changes in ${listOf(names, 4)}` : 'changes'
}

/** Each as `name = string` or `name = list(object(`. */
function attributesIn(type: string): string[] {
  return type.match(/[\w-]+ = [\w(]+/g) ?? []
}
