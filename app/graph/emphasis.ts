import { groupBy, required } from '@/lib/common/collections'
import { formatNumber } from '@/lib/common/text'
import { indexOfNode } from '@/lib/graph/neighbours'
import type { Outcome, WhatIf } from '@/lib/graph/types'
import { findNodes } from '@/lib/graph/view'
import { OUTCOME_WORDS } from '@/lib/graph/words'
import type { Drawing } from './use-drawing'

export interface Tag {
  /** With '' the box has only a ring. */
  text: string
  tone: 'danger' | 'warning' | 'accent'
}

/** What stands out in a drawing. Numbers are indexes of its boxes and links. */
export interface Emphasis {
  /** The selected stack's box, or the closed group that holds it. */
  selected: number | null
  /** The links of the selected stack. */
  links: ReadonlySet<number>
  /** The answer to a search or a what-if. If there is one, all other boxes are greyed out. */
  lit: ReadonlyMap<number, Tag> | null
}

export function emphasisOf(
  { graph, scene }: Drawing,
  stack: string | null,
  whatIf: WhatIf | null,
  search: string,
): Emphasis {
  const node = indexOfNode(graph, stack)
  const boxOf = (index: number): number => required(scene.boxOfNode[index])
  const isGroup = (box: number): boolean => scene.boxes[box]?.kind === 'group'
  const touchesNode = (edge: number): boolean =>
    graph.edges[edge]?.consumer === node || graph.edges[edge]?.producer === node
  const selected = node === null ? null : boxOf(node)
  const links = new Set(
    node === null ? [] : scene.links.flatMap(({ edges }, index) => (edges.some(touchesNode) ? [index] : [])),
  )

  if (search.trim()) {
    const matches = [...groupBy(findNodes(graph, search), boxOf)]
    const tags = matches.map(([box, { length }]): [number, Tag] => [
      box,
      { text: isGroup(box) ? `${formatNumber(length)} found` : '', tone: 'accent' },
    ])
    return { selected, links: new Set(), lit: new Map(tags) }
  }
  if (!whatIf || selected === null) return { selected, links, lit: null }

  const hit = whatIf.impacts.flatMap(({ id, outcome }) => {
    const index = indexOfNode(graph, id)
    return index === null ? [] : [{ box: boxOf(index), outcome }]
  })
  const lit = new Map<number, Tag>([[selected, { text: 'moves', tone: 'accent' }]])
  for (const [box, impacts] of groupBy(hit, ({ box }) => box)) {
    const { outcome } = required(impacts[0])
    const count = isGroup(box) ? impacts.filter((impact) => impact.outcome === outcome).length : null
    lit.set(box, { text: tagText(outcome, count), tone: outcome === 'may-break' ? 'warning' : 'danger' })
  }
  return { selected, links, lit }
}

function tagText(outcome: Outcome, count: number | null): string {
  const words = OUTCOME_WORDS[outcome]
  if (count === null) return words
  return `${formatNumber(count)} ${count === 1 ? words : words.replace(/^(break|stay)s/, '$1')}`
}
