import { cached, compareText, groupBy, required } from '@/lib/common/collections'
import { EDGE_HEALTHS, type Graph, type GraphEdge, type GraphNode } from './types'

export interface Neighbour {
  node: GraphNode
  edge: GraphEdge
}

interface Adjacency {
  indexes: Map<string, number>
  byConsumer: Map<number, GraphEdge[]>
  byProducer: Map<number, GraphEdge[]>
}

export const REACHES = ['upstream', 'both', 'downstream'] as const
/** Upstream is what a stack reads, and downstream is what reads it. */
export type Reach = (typeof REACHES)[number]

const adjacencies = new WeakMap<Graph, Adjacency>()

function adjacencyOf(graph: Graph): Adjacency {
  return cached(adjacencies, graph, () => ({
    indexes: new Map(graph.nodes.map(({ id }, index) => [id, index])),
    byConsumer: groupBy(graph.edges, ({ consumer }) => consumer),
    byProducer: groupBy(graph.edges, ({ producer }) => producer),
  }))
}

export function indexOfNode(graph: Graph, id: string | null): number | null {
  return id === null ? null : (adjacencyOf(graph).indexes.get(id) ?? null)
}

export function nodeWithId(graph: Graph, id: string | null): GraphNode | undefined {
  const index = indexOfNode(graph, id)
  return index === null ? undefined : graph.nodes[index]
}

/** The worst reads first. A stack that reads itself is its own producer and reader. */
export function neighboursOf(graph: Graph, index: number): { producers: Neighbour[]; readers: Neighbour[] } {
  const { byConsumer, byProducer } = adjacencyOf(graph)
  const listed = (edges: GraphEdge[] = [], end: 'producer' | 'consumer'): Neighbour[] =>
    edges
      .map((edge) => ({ edge, node: required(graph.nodes[edge[end]]) }))
      .sort(
        (a, b) =>
          EDGE_HEALTHS.indexOf(b.edge.health) - EDGE_HEALTHS.indexOf(a.edge.health) ||
          compareText(a.node.name, b.node.name),
      )
  return { producers: listed(byConsumer.get(index), 'producer'), readers: listed(byProducer.get(index), 'consumer') }
}

/** The node and those at most `steps` edges away. A path never turns round, so siblings are not included. */
export function reachable(graph: Graph, start: number, reach: Reach, steps = Infinity): Set<number> {
  if (reach === 'both')
    return new Set([...reachable(graph, start, 'upstream', steps), ...reachable(graph, start, 'downstream', steps)])
  const { byConsumer, byProducer } = adjacencyOf(graph)
  const [edgesFrom, end] =
    reach === 'upstream' ? ([byConsumer, 'producer'] as const) : ([byProducer, 'consumer'] as const)
  const distances = new Map([[start, 0]])
  for (const [node, distance] of distances) {
    if (distance === steps) break
    for (const edge of edgesFrom.get(node) ?? []) if (!distances.has(edge[end])) distances.set(edge[end], distance + 1)
  }
  return new Set(distances.keys())
}

/** The other nodes that this one both reads and is read by, directly or not. */
export function cycleThrough(graph: Graph, index: number): number[] {
  const downstream = reachable(graph, index, 'downstream')
  return [...reachable(graph, index, 'upstream')].filter((node) => node !== index && downstream.has(node))
}
