import { attributeOf, type Block, blocksOf, type Body, type Expression, literalText } from '@/lib/hcl/ast'

/** In JSON an include is an object, with or without a level of labels. */
export function includeBlocks(body: Body): Block[] {
  const json = attributeOf(body, 'include')
  if (!json) return blocksOf(body, 'include')
  const { line, start, end } = json
  const toBlocks = (expression: Expression, labels: string[]): Block[] => {
    if (expression.kind === 'tuple') return expression.items.flatMap((item) => toBlocks(item, labels))
    if (expression.kind !== 'object') return []
    const attributes = expression.items.map(({ key, value }) => ({
      name: literalText(key) ?? '',
      value,
      line,
      start,
      end,
    }))
    const isBody = attributes.some(({ name }) => name === 'path')
    return isBody
      ? [{ type: 'include', labels, line, start, body: { attributes, blocks: [] } }]
      : attributes.flatMap(({ name, value }) => toBlocks(value, [name]))
  }
  return toBlocks(json.value, [])
}
