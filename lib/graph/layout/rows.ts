import { required } from '@/lib/common/collections'
import { COLUMN_GAP, ROW_GAP, type Size } from './geometry'
import type { Vertex } from './layers'

/** One line of a layer: a box, a passing trunk or, in a layer that had to wrap, several boxes side by side. */
export interface Row extends Size {
  vertices: Vertex[]
  /** Of its middle. */
  y: number
}

const PASSES = 8

/** A layer taller than `tallest` wraps into as many columns as it needs, so that a hub's readers form a block. */
export function rowsOf(layer: readonly Vertex[], sizeOf: (vertex: Vertex) => Size, tallest: number): Row[] {
  const wrapAt = (widest: number): Row[] => {
    const rows: Row[] = []
    for (const vertex of layer) {
      const { width, height } = sizeOf(vertex)
      // A trunk needs the whole width of the layer, so the boxes on either side of it may share a row above it.
      const row = vertex.box === null ? undefined : rows.findLast(({ vertices }) => vertices[0]?.box !== null)
      if (row && row.width + COLUMN_GAP + width <= widest) {
        row.vertices.push(vertex)
        row.width += COLUMN_GAP + width
        row.height = Math.max(row.height, height)
      } else rows.push({ vertices: [vertex], width, height, y: 0 })
    }
    return rows
  }
  const heightOf = (rows: Row[]): number => rows.reduce((sum, { height }) => sum + (height && height + ROW_GAP), 0)
  const widestBox = layer.reduce((most, vertex) => Math.max(most, sizeOf(vertex).width), 0)
  const tallestBox = layer.reduce((most, vertex) => Math.max(most, sizeOf(vertex).height), 0)
  let rows = wrapAt(0)
  for (let columns = 1; heightOf(rows) > Math.max(tallest, tallestBox + ROW_GAP); columns += Math.ceil(columns / 8))
    rows = wrapAt(columns * (widestBox + COLUMN_GAP))
  return rows
}

/** Sets each row's `y` near those of its neighbours, so that links run level. */
export function alignRows(layers: readonly Row[][]): void {
  const rowOf = new Map(layers.flat().flatMap((row) => row.vertices.map((vertex) => [vertex, row] as const)))
  for (const rows of layers)
    spread(
      rows,
      rows.map(() => 0),
    )
  for (let pass = 0; pass < PASSES; pass++) {
    for (const rows of pass % 2 === 0 ? layers : layers.toReversed()) {
      const wanted = rows.map(({ vertices, y }) => {
        const neighbours = vertices.flatMap(({ before, after }) => [...before, ...after])
        return neighbours.length === 0
          ? y
          : neighbours.reduce((sum, other) => sum + required(rowOf.get(other)).y, 0) / neighbours.length
      })
      spread(rows, wanted)
    }
  }
}

/**
 * The places nearest to the wanted ones, by least squares, that keep the rows in order and apart. This is isotonic
 * regression by pooling adjacent violators: rows that would collide become a block, which sits at their mean.
 */
function spread(rows: readonly Row[], wanted: readonly number[]): void {
  const blocks: { sum: number; members: { row: Row; offset: number }[] }[] = []
  const meanOf = ({ sum, members }: (typeof blocks)[number]): number => sum / members.length
  let top = 0
  for (const [index, row] of rows.entries()) {
    const offset = top + row.height / 2
    top += row.height + ROW_GAP
    let block = { sum: required(wanted[index]) - offset, members: [{ row, offset }] }
    for (let last = blocks.at(-1); last && meanOf(last) > meanOf(block); last = blocks.at(-1)) {
      last.sum += block.sum
      for (const member of block.members) last.members.push(member)
      block = required(blocks.pop())
    }
    blocks.push(block)
  }
  for (const block of blocks) {
    const shift = Math.round(meanOf(block))
    for (const { row, offset } of block.members) row.y = shift + offset
  }
}
