import { range } from 'd3'
import { chunks, required } from '@/lib/common/collections'
import { type Arrangement, type Rect, rightOf, type Size, viewWidth } from './geometry'

const GUTTER = 30
const LANE = 20

/**
 * For boxes of which so many are linked that layers would show no order, only a picture too wide to read. They stand in
 * columns, and all links run in bundles along the gaps between the rows.
 * @param sequence the boxes, with producers first as far as cycles allow
 */
export function arrangeGrid(
  sequence: readonly number[],
  sizes: ReadonlyMap<number, Size>,
  aspect: number,
): Arrangement {
  const height = Math.max(...sequence.map((box) => required(sizes.get(box)).height))
  const grids = range(1, sequence.length + 1).map((rows) => {
    const columns = chunks(sequence, rows)
    const widths = columns.map((column) => Math.max(...column.map((box) => required(sizes.get(box)).width)))
    return {
      columns,
      widths,
      width: widths.reduce((sum, width) => sum + width + GUTTER, GUTTER),
      height: rows * (height + LANE),
    }
  })
  const grid = grids.reduce((best, next) => (viewWidth(next, aspect) < viewWidth(best, aspect) ? next : best))

  const rects = new Map<number, Rect>()
  let x = GUTTER
  for (const [index, column] of grid.columns.entries()) {
    const width = required(grid.widths[index])
    for (const [row, box] of column.entries()) rects.set(box, { x, y: LANE + row * (height + LANE), width, height })
    x += width + GUTTER
  }
  const positions = new Map(sequence.map((box, index) => [box, index]))
  return {
    width: grid.width,
    height: grid.height,
    rects,
    precedes: (a, b) => required(positions.get(a)) < required(positions.get(b)),
    between(a, b) {
      const [from, to] = [required(rects.get(a)), required(rects.get(b))]
      if (rightOf(from) + GUTTER === to.x) return []
      const y = to.y - LANE / 2
      return [
        { x: rightOf(from) + GUTTER, y },
        { x: to.x - GUTTER, y },
      ]
    },
  }
}
