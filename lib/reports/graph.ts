import { graphOf } from '@/lib/graph/graph'
import type { Graph } from '@/lib/graph/types'
import { graphDot } from '@/lib/graph/write/dot'
import { graphMermaid } from '@/lib/graph/write/mermaid'
import { graphSvg } from '@/lib/graph/write/svg'
import type { Block } from './document/model'
import type { Scope } from './scope'

/** A git host shrinks a diagram to the width of the page, where a larger one is a blur. */
const MAX_MARKDOWN_NODES = 20

/** One stack is drawn with its readers and producers. */
function graphIn({ assessment, stacks, isFiltered, onlyStack }: Scope): Graph {
  if (!isFiltered) return graphOf(assessment)
  if (!onlyStack)
    return graphOf(
      assessment,
      stacks.map(({ facts }) => facts.id),
    )
  const { id } = onlyStack.facts
  const edges = [...assessment.view.edgesOf(id, 'consumer'), ...assessment.view.edgesOf(id, 'producer')]
  return graphOf(assessment, [id, ...edges.flatMap(({ consumer, producer }) => [consumer, producer])])
}

export function svgReport(scope: Scope): string {
  return graphSvg(graphIn(scope))
}

export function dotReport(scope: Scope): string {
  return graphDot(graphIn(scope))
}

export function mermaidReport(scope: Scope): string {
  return graphMermaid(graphIn(scope))
}

export function graphFigure(scope: Scope): Block[] {
  if (scope.stacks.length === 0) return []
  const graph = graphIn(scope)
  const suitsMarkdown = graph.edges.length > 0 && graph.nodes.length <= MAX_MARKDOWN_NODES
  return [{ kind: 'figure', svg: () => graphSvg(graph), mermaid: () => (suitsMarkdown ? graphMermaid(graph) : null) }]
}
