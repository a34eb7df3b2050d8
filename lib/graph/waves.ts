import type { Graph, GraphNode } from './types'

/**
 * The fleet as the plan leaves it after a wave, with the same nodes and edges in the same order. A stack that is still
 * on its way keeps today's verdict: the plan does not judge it again, and a guess could say "ready" wrongly.
 */
export function afterWave(graph: Graph, wave: number): Graph {
  if (wave === 0) return graph
  const nodeAfter = (node: GraphNode): GraphNode => {
    const made = node.steps.findLast((step) => step.wave <= wave)
    if (!made) return node
    const isDone = node.verdict !== null && made === node.steps.at(-1) && graph.targetVersions.includes(made.to)
    return { ...node, release: made.to, verdict: isDone ? 'done' : node.verdict }
  }
  return {
    ...graph,
    nodes: graph.nodes.map(nodeAfter),
    edges: graph.edges.map((edge) =>
      edge.fixedIn !== null && edge.fixedIn <= wave ? { ...edge, health: 'ok' } : edge,
    ),
  }
}
