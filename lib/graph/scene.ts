import { cached, required } from '@/lib/common/collections'
import { type Group, labelIn } from './groups'
import { EDGE_HEALTHS, type EdgeHealth, type EdgeKind, type Graph } from './types'

/** What is drawn of a graph once its groups are open or closed. It says nothing of position or colour. */
export interface Scene {
  /** A frame comes before what it holds. */
  boxes: Box[]
  links: Link[]
  /** For each node, the box that stands for it: its own, or a closed group. */
  boxOfNode: number[]
  /** The order of the outermost boxes means something, and the layout must keep it. */
  inOrder?: boolean
}

export interface Box {
  /** A `group` is closed, and a `frame` is an open group. */
  kind: 'stack' | 'group' | 'frame'
  /** A node's id or a group's key. */
  key: string
  label: string
  /** The index of the frame around it. */
  parent: number | null
  /** Indexes into the graph's nodes. */
  nodes: number[]
  /** For a closed group: indexes of the graph's edges that it hides. */
  innerEdges: number[]
}

/** All the edges of one kind from one box to another. */
export interface Link {
  consumer: number
  producer: number
  kind: EdgeKind
  edges: number[]
}

export function sceneOf(graph: Graph, root: Group, isOpen: (group: Group, depth: number) => boolean): Scene {
  const boxes: Box[] = []
  const boxOfNode = graph.nodes.map(() => 0)

  function add(box: Omit<Box, 'innerEdges'>): number {
    for (const node of box.nodes) boxOfNode[node] = boxes.length
    return boxes.push({ ...box, innerEdges: [] }) - 1
  }

  function addChildren({ groups, stacks, folder }: Group, parent: number | null, depth: number): void {
    for (const group of groups) {
      const kind = isOpen(group, depth) ? 'frame' : 'group'
      const index = add({ kind, key: group.key, label: group.label, parent, nodes: group.members })
      if (kind === 'frame') addChildren(group, index, depth + 1)
    }
    for (const index of stacks) {
      const node = required(graph.nodes[index])
      add({ kind: 'stack', key: node.id, label: labelIn(folder, node), parent, nodes: [index] })
    }
  }

  addChildren(root, null, 0)
  const links = new Map<string, Link>()
  for (const [index, edge] of graph.edges.entries()) {
    const [consumer, producer] = [required(boxOfNode[edge.consumer]), required(boxOfNode[edge.producer])]
    const { kind } = edge
    const box = required(boxes[consumer])
    if (consumer === producer && box.kind === 'group') box.innerEdges.push(index)
    else
      cached(links, `${consumer} ${producer} ${kind}`, () => ({ consumer, producer, kind, edges: [] })).edges.push(
        index,
      )
  }
  return { boxes, links: [...links.values()], boxOfNode }
}

export function worstHealth(graph: Graph, edges: readonly number[]): EdgeHealth {
  return EDGE_HEALTHS.findLast((health) => edges.some((index) => graph.edges[index]?.health === health)) ?? 'ok'
}

export interface ReleaseShare {
  release: string | null
  count: number
}

/** Oldest first, and the unknown last. */
export function releaseShares(graph: Graph, nodes: readonly number[]): ReleaseShare[] {
  const counts = new Map<string | null, number>()
  for (const index of nodes) {
    const { release } = required(graph.nodes[index])
    counts.set(release, (counts.get(release) ?? 0) + 1)
  }
  return [...graph.releases, null]
    .map((release) => ({ release, count: counts.get(release) ?? 0 }))
    .filter(({ count }) => count > 0)
}

/** What a closed group must not hide: its blocked stacks, and the broken reads between its own stacks. */
export function troublesOf(graph: Graph, { nodes, innerEdges }: Box): { blocked: number; broken: number } {
  return {
    blocked: nodes.filter((index) => graph.nodes[index]?.verdict === 'blocked').length,
    broken: innerEdges.filter((index) => graph.edges[index]?.health === 'broken').length,
  }
}
