import { chunks, required, unique } from '@/lib/common/collections'
import {
  type Arrangement,
  boundsOf,
  COLUMN_GAP,
  type Pair,
  type Point,
  type Rect,
  rightOf,
  ROW_GAP,
  type Size,
  viewWidth,
} from './geometry'
import { arrangeGrid } from './grid'
import { layering, type Vertex } from './layers'
import { alignRows, type Row, rowsOf } from './rows'

const LAYER_GAP = 44
/** Below these, neither a layer wraps nor a line of layers folds, whatever the aspect. */
const TALLEST_LAYER = 460
const MOST_LAYERS = 9
const BAND_GAP = 36
/** Layers say more than a grid, so they give way only when they are too wide to read and the grid is much smaller. */
const WIDEST_IN_LAYERS = 1500
const GRID_GAIN = 0.75
/** Multiples of the height that would be right if the boxes left no holes. */
const HEIGHTS = [2.2, 1.6, 1.15]

export interface Sibling extends Size {
  /** It may be made wider, to line up with others. */
  stretches: boolean
  /** A closed group. Only the links between those are bundled. */
  isGroup?: boolean
}

/** A run of layers, read from left to right. A long chain folds into several, like lines of text. */
interface Band {
  top: number
}

/** Where a vertex lies, and the ways to it from either side of its layer. */
interface Place {
  rect: Rect
  band: Band
  entry: Point[]
  exit: Point[]
}

/** Lays out connected boxes in layers, from producers on the left to consumers on the right, or else in a grid. */
export function arrangeComponent(
  boxes: ReadonlyMap<number, Sibling>,
  pairs: readonly Pair[],
  aspect: number,
): Arrangement {
  const layered = arrangeInLayers(boxes, pairs, aspect)
  const mayBundle =
    [...boxes.values()].every(({ stretches }) => stretches) && [...boxes.values()].some((box) => box.isGroup)
  if (!mayBundle || viewWidth(layered, aspect) <= WIDEST_IN_LAYERS) return layered
  const sequence = [...boxes.keys()].sort((a, b) => Number(layered.precedes(b, a)) - Number(layered.precedes(a, b)))
  const grid = arrangeGrid(sequence, boxes, aspect)
  return viewWidth(grid, aspect) < GRID_GAIN * viewWidth(layered, aspect) ? grid : layered
}

function arrangeInLayers(boxes: ReadonlyMap<number, Sibling>, pairs: readonly Pair[], aspect: number): Arrangement {
  const { layers, vertexOf, trunks } = layering([...boxes.keys()], pairs)
  const sizes = evenSizes(layers, boxes)
  const sizeOf = (vertex: Vertex): Size => required(sizes.get(vertex))
  const rows = wrapLayers(layers, sizeOf, aspect)

  const places = new Map<Vertex, Place>()
  const bands = chunks(rows, layersPerBand(rows, aspect))
  const margin = bands.length > 1 ? COLUMN_GAP : 0
  const size = { width: 0, height: -BAND_GAP }
  alignRows(rows)
  for (const layersOfBand of bands) {
    const band = { top: size.height + BAND_GAP }
    let right = margin
    const extent = boundsOf(layersOfBand.flat().map(({ y, height }) => ({ x: 0, y: y - height / 2, height })))
    for (const [index, layer] of layersOfBand.entries()) {
      const previous = layersOfBand[index - 1]
      const left = right + (previous ? gapBetween(previous, layer) : 0)
      right = left + widthOf(layer)
      for (const row of layer) {
        const line = {
          x: left,
          y: row.y - row.height / 2 - extent.y + band.top,
          width: right - left,
          height: row.height,
        }
        for (const [vertex, place] of placeRow(row, line, sizeOf)) places.set(vertex, { ...place, band })
      }
    }
    size.width = Math.max(size.width, right + margin)
    size.height = band.top + extent.height
  }

  const vertexAt = (box: number): Vertex => required(vertexOf.get(box))
  const placeOf = (vertex: Vertex): Place => required(places.get(vertex))
  return {
    ...size,
    rects: new Map([...vertexOf].map(([box, vertex]) => [box, placeOf(vertex).rect])),
    precedes: (a, b) => vertexAt(a).layer < vertexAt(b).layer,
    between(a, b) {
      const trunk = trunks.get(a)?.slice(0, vertexAt(b).layer - vertexAt(a).layer - 1) ?? []
      const stops = [vertexAt(a), ...trunk, vertexAt(b)].map(placeOf)
      return stops.slice(1).flatMap((to, index) => {
        const from = required(stops[index])
        return [...from.exit, ...(from.band === to.band ? [] : fold(from, to)), ...to.entry]
      })
    },
  }
}

function evenSizes(layers: readonly Vertex[][], boxes: ReadonlyMap<number, Sibling>): Map<Vertex, Size> {
  const trunk: Sibling = { width: 0, height: 0, stretches: false }
  const sizes = new Map<Vertex, Size>()
  for (const layer of layers) {
    const siblings = layer.map(({ box }) => (box === null ? trunk : required(boxes.get(box))))
    const widest = siblings.reduce((most, { width, stretches }) => Math.max(most, stretches ? width : 0), 0)
    for (const [index, { width, height, stretches }] of siblings.entries())
      sizes.set(required(layer[index]), { width: stretches ? widest : width, height })
  }
  return sizes
}

/** Tries a few heights, from the tallest. A wrapped layer is harder to follow, and must gain more than a little. */
function wrapLayers(layers: readonly Vertex[][], sizeOf: (vertex: Vertex) => Size, aspect: number): Row[][] {
  const area = layers
    .flat()
    .map(sizeOf)
    .reduce((sum, { width, height }) => sum + (width + LAYER_GAP) * (height + ROW_GAP), 0)
  const heights = unique(HEIGHTS.map((factor) => Math.max(TALLEST_LAYER, factor * Math.sqrt(area / aspect))))
  const tries = heights.map((tallest) => {
    const rows = layers.map((layer) => rowsOf(layer, sizeOf, tallest))
    return { rows, cost: viewWidth(lineSize(rows), aspect) }
  })
  return tries.reduce((best, next) => (next.cost < 0.92 * best.cost ? next : best)).rows
}

/** Of the layers side by side, before any folding. */
function lineSize(layers: readonly Row[][]): Size {
  const heightOf = (rows: Row[]): number => rows.reduce((sum, { height }) => sum + height + ROW_GAP, 0)
  return {
    width: layers.reduce((sum, rows) => sum + widthOf(rows) + LAYER_GAP, 0),
    height: layers.reduce((most, rows) => Math.max(most, heightOf(rows)), 0),
  }
}

function widthOf(rows: readonly Row[]): number {
  return rows.reduce((most, { width }) => Math.max(most, width), 0)
}

/** Links that fan out to a tall layer need more room to be told apart. */
function gapBetween(...layers: Row[][]): number {
  const heights = layers.map((rows) => required(rows.at(-1)).y - required(rows[0]).y)
  return Math.max(LAYER_GAP, Math.round(Math.max(...heights) / 6))
}

function layersPerBand(layers: readonly Row[][], aspect: number): number {
  if (layers.length <= MOST_LAYERS) return layers.length
  const { width, height } = lineSize(layers)
  const bands = Math.floor(Math.sqrt(width / (aspect * (height + BAND_GAP))))
  return Math.ceil(layers.length / Math.max(1, bands))
}

/** A link reaches a box in the midst of a row along the gap above the row, and leaves it along the gap below. */
function placeRow({ vertices }: Row, line: Rect, sizeOf: (vertex: Vertex) => Size): [Vertex, Omit<Place, 'band'>][] {
  const [above, middle, below] = [line.y - ROW_GAP / 2, line.y + line.height / 2, line.y + line.height + ROW_GAP / 2]
  const run = (from: number, to: number, y: number): Point[] => [
    { x: from, y },
    { x: to, y },
  ]
  let x = line.x
  return vertices.map((vertex, index) => {
    const { width, height } = sizeOf(vertex)
    const rect = { x, y: middle - height / 2, width, height }
    x += width + COLUMN_GAP
    if (vertex.box === null)
      return [vertex, { rect, entry: [{ x: line.x, y: middle }], exit: [{ x: rightOf(line), y: middle }] }]
    const entry = index === 0 ? [] : run(line.x, rect.x - COLUMN_GAP, above)
    if (index < vertices.length - 1) return [vertex, { rect, entry, exit: run(x, rightOf(line), below) }]
    return [vertex, { rect, entry, exit: x < rightOf(line) ? [{ x: rightOf(line), y: middle }] : [] }]
  })
}

/** From the right end of one band, back along the gap above a later one, to its left end. */
function fold(from: Place, to: Place): Point[] {
  const lane = to.band.top - BAND_GAP / 2
  const start = from.exit.at(-1) ?? { x: rightOf(from.rect) }
  const end = to.entry[0] ?? to.rect
  return [
    { x: start.x, y: lane },
    { x: end.x, y: lane },
  ]
}
