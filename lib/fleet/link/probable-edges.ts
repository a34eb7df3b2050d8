import { append, cached, groupBy } from '@/lib/common/collections'
import type { Edge, Stack } from '../model'
import { PatternIndex } from '../pattern-index'
import { anyLocationOf, patternOf } from '../patterns'
import { addOutputs, type Links, outputsOfOpenRead } from './edges'

/**
 * An edge for each partly known read that fits exactly one known state. The read stays among its stack's loose reads,
 * since it may name a state that is not known.
 */
export function probableEdges(stacks: readonly Stack[], links: Pick<Links, 'edges' | 'looseReads'>): Edge[] {
  const reads = [...links.looseReads].flatMap(([stack, loose]) =>
    loose.flatMap(({ block, target }) => {
      const pattern = patternOf(target)
      const isTelling = pattern && /[^/]/.test([...pattern.bucket, ...pattern.key].join(''))
      return isTelling ? [{ stack, block, pattern }] : []
    }),
  )
  if (reads.length === 0) return []
  const byPattern = [...groupBy(reads, ({ pattern }) => JSON.stringify(pattern)).values()].flatMap((own) =>
    own[0] ? [{ pattern: own[0].pattern, reads: own }] : [],
  )
  const index = new PatternIndex(byPattern)
  const fitting = new Map<(typeof byPattern)[number], Stack[][]>()
  const known = stacks.filter(({ missingState }) => missingState !== 'absent')
  for (const owners of groupBy(known, (stack) => JSON.stringify(anyLocationOf(stack))).values()) {
    const location = owners[0] && anyLocationOf(owners[0])
    for (const item of location ? index.naming(location) : [])
      if ((fitting.get(item)?.length ?? 0) < 2) append(fitting, item, owners)
  }

  const certain = new Set(
    links.edges
      .filter(({ kind }) => kind === 'remote-state')
      .map(({ consumer, producer }) => `${consumer} ${producer}`),
  )
  const edges = new Map<string, Edge>()
  for (const item of byPattern) {
    const [owners = [], another] = fitting.get(item) ?? []
    for (const { stack, block } of another ? [] : item.reads) {
      for (const producer of owners.includes(stack) ? [] : owners) {
        const key = `${stack.id} ${producer.id}`
        if (certain.has(key)) continue
        const edge = cached(edges, key, (): Edge => {
          return {
            consumer: stack.id,
            producer: producer.id,
            kind: 'remote-state',
            certainty: 'probable',
            seenIn: [stack.code?.reads.some((read) => read.block === block) ? 'code' : 'state'],
            blocks: [],
            declaredAt: null,
            fetchesOutputs: false,
            outputs: [],
          }
        })
        if (!edge.blocks.includes(block)) edge.blocks.push(block)
        addOutputs(edge, outputsOfOpenRead(stack, block))
      }
    }
  }
  return [...edges.values()]
}
