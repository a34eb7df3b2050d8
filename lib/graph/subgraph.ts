import type { Graph } from './types'

/** The nodes at these indexes, in their order in the graph, with the edges between them. */
export function subgraph(graph: Graph, kept: ReadonlySet<number>): Graph {
  const renumbered = new Map([...kept].sort((a, b) => a - b).map((old, index) => [old, index]))
  return {
    ...graph,
    nodes: graph.nodes.filter((_, index) => kept.has(index)),
    edges: graph.edges.flatMap((edge) => {
      const [consumer, producer] = [renumbered.get(edge.consumer), renumbered.get(edge.producer)]
      return consumer === undefined || producer === undefined ? [] : [{ ...edge, consumer, producer }]
    }),
  }
}
