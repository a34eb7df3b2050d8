import { type Document, isAlias, isCollection, isNode, isPair, isScalar, type Node } from 'yaml'
import { formatNumber } from '@/lib/common/text'
import { LIMITS } from './limits'
import { LimitError } from './scope'

/** Long text counts as several values. */
const CHARACTERS_PER_VALUE = 64

interface Extent {
  size: number
  depth: number
}

/**
 * A document's data, and how many values it holds with every alias written out. That size is what is limited, since
 * one anchor may well be used thousands of times. Throws a LimitError before anything is expanded.
 */
export function expandYaml(document: Document): { data: unknown; size: number } {
  const anchors = new Map<string, Node>()
  const extents = new Map<Node, Extent>()

  function measure(node: unknown, level: number): Extent {
    if (level > LIMITS.nesting) throw tooDeep()
    if (isAlias(node)) {
      const target = anchors.get(node.source)
      if (!target) return { size: 1, depth: 0 }
      // The library would search the document anew for each alias, which takes quadratic time.
      Object.assign(node, { resolve: () => target })
      const extent = extents.get(target)
      if (!extent) throw new LimitError('a YAML anchor holds an alias of itself, and so expands without end')
      if (level + extent.depth > LIMITS.nesting) throw tooDeep()
      return extent
    }
    if (!isNode(node)) return { size: 1, depth: 0 }
    if (node.anchor) anchors.set(node.anchor, node)
    const length = isScalar(node) && typeof node.value === 'string' ? node.value.length : 0
    const extent = { size: 1 + Math.floor(length / CHARACTERS_PER_VALUE), depth: 0 }
    const items: unknown[] = isCollection(node) ? node.items : []
    for (const child of items.flatMap((item) => (isPair(item) ? [item.key, item.value] : [item]))) {
      const { size, depth } = measure(child, level + 1)
      extent.size += size
      extent.depth = Math.max(extent.depth, depth + 1)
      if (extent.size > LIMITS.yamlValues)
        throw new LimitError(`YAML expands to more than the limit of ${formatNumber(LIMITS.yamlValues)} values`)
    }
    if (node.anchor) extents.set(node, extent)
    return extent
  }

  const { size } = measure(document.contents, 0)
  return { data: document.toJS({ maxAliasCount: -1 }), size }
}

function tooDeep(): LimitError {
  return new LimitError(`YAML nests deeper than the limit of ${LIMITS.nesting} levels`)
}
