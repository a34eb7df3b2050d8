import { append, cached, required } from '@/lib/common/collections'
import { stronglyConnected } from '@/lib/common/components'
import type { Pair } from './geometry'

/** A box in its layer or, with no box, the place where one box's links cross a layer together. */
export interface Vertex {
  box: number | null
  layer: number
  before: Vertex[]
  after: Vertex[]
  /** From 0 at the top of its layer to 1 at the bottom. */
  order: number
}

export interface Layering {
  layers: Vertex[][]
  vertexOf: Map<number, Vertex>
  /** For a box whose links skip layers: where they cross each layer after its own. */
  trunks: Map<number, Vertex[]>
}

/** Longer links get no lane of their own, which keeps the work linear in a deep graph. */
const LONGEST_TRUNK = 16
const SWEEPS = 6

/** Sugiyama's first steps for connected boxes: producers before consumers, in an order with few crossings. */
export function layering(boxes: readonly number[], pairs: readonly Pair[]): Layering {
  const { sequence, followers } = withoutCycles(boxes, pairs)
  const layerOf = assignLayers(sequence, followers)
  const layers: Vertex[][] = []
  const addVertex = (box: number | null, layer: number): Vertex => {
    const vertex = { box, layer, before: [], after: [], order: 0 }
    ;(layers[layer] ??= []).push(vertex)
    return vertex
  }
  const join = (from: Vertex, to: Vertex): Vertex => {
    from.after.push(to)
    to.before.push(from)
    return to
  }

  const vertexOf = new Map(boxes.map((box) => [box, addVertex(box, required(layerOf.get(box)))]))
  const trunks = new Map<number, Vertex[]>()
  for (const [box, others] of followers) {
    const start = required(vertexOf.get(box))
    for (const other of others) {
      const end = required(vertexOf.get(other))
      const skipped = end.layer - start.layer - 1
      if (skipped > LONGEST_TRUNK) continue
      const trunk = cached(trunks, box, () => [])
      while (trunk.length < skipped)
        trunk.push(join(trunk.at(-1) ?? start, addVertex(null, start.layer + trunk.length + 1)))
      join(trunk[skipped - 1] ?? start, end)
    }
  }
  reduceCrossings(layers)
  return { layers, vertexOf, trunks }
}

/** Lines the boxes up with producers first, and turns round the links of a cycle that then point backwards. */
function withoutCycles(
  boxes: readonly number[],
  pairs: readonly Pair[],
): { sequence: number[]; followers: Map<number, Set<number>> } {
  const consumers = new Map<number, number[]>()
  for (const [producer, consumer] of pairs) append(consumers, producer, consumer)
  const sequence = stronglyConnected(boxes, (box) => consumers.get(box) ?? [])
    .reverse()
    .flat()
  const position = new Map(sequence.map((box, index) => [box, index]))
  const followers = new Map<number, Set<number>>()
  for (const [a, b] of pairs) {
    const [first, second] = required(position.get(a)) < required(position.get(b)) ? [a, b] : [b, a]
    cached(followers, first, () => new Set()).add(second)
  }
  return { sequence, followers }
}

function assignLayers(sequence: readonly number[], followers: Map<number, Set<number>>): Map<number, number> {
  const layerOf = new Map(sequence.map((box) => [box, 0]))
  const at = (box: number): number => required(layerOf.get(box))
  for (const box of sequence) {
    for (const other of followers.get(box) ?? []) layerOf.set(other, Math.max(at(other), at(box) + 1))
  }
  // A box that reads nothing belongs beside its first reader, not at the far left.
  for (const [box, others] of followers) {
    if (at(box) === 0) layerOf.set(box, [...others].reduce((least, other) => Math.min(least, at(other)), Infinity) - 1)
  }
  return layerOf
}

/** Sorts each layer by the mean place of its neighbours, sweeping to and fro. */
function reduceCrossings(layers: Vertex[][]): void {
  const number = (layer: Vertex[]): void =>
    layer.forEach((vertex, index) => (vertex.order = (index + 0.5) / layer.length))
  layers.forEach(number)
  for (let sweep = 0; sweep <= SWEEPS; sweep++) {
    const isForward = sweep % 2 === 0
    for (const layer of isForward ? layers : layers.toReversed()) {
      for (const vertex of layer) {
        const neighbours = isForward ? vertex.before : vertex.after
        if (neighbours.length > 0)
          vertex.order = neighbours.reduce((sum, { order }) => sum + order, 0) / neighbours.length
      }
      number(layer.sort((a, b) => a.order - b.order))
    }
  }
}
