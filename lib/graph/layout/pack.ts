import { boundsOf, type Point, type Size, viewWidth } from './geometry'

/** Widths to try, as multiples of the one that would be right if the pieces left no holes. */
const WIDTHS = [0.8, 0.9, 1, 1.05, 1.1, 1.2, 1.3, 1.45, 1.6, 2]

/** Places the pieces without overlap, in a block that is as near to the aspect as a few tries find. */
export function pack(pieces: readonly Size[], aspect: number): Point[] {
  const area = pieces.reduce((sum, { width, height }) => sum + width * height, 0)
  const widest = pieces.reduce((most, { width }) => Math.max(most, width), 0)
  const tries = WIDTHS.map((factor) => {
    const corners = fill(pieces, Math.max(widest, factor * Math.sqrt(area * aspect)))
    return {
      corners,
      cost: viewWidth(boundsOf(corners.map((corner, index) => ({ ...pieces[index], ...corner }))), aspect),
    }
  })
  return tries.reduce((best, next) => (next.cost < best.cost ? next : best)).corners
}

/** Skyline packing: each piece in turn takes the highest free place, and of those the leftmost. */
function fill(pieces: readonly Size[], limit: number): Point[] {
  // Each step of the skyline runs from its x to that of the next.
  let skyline: Point[] = [{ x: 0, y: 0 }]
  return pieces.map(({ width, height }) => {
    let corner = { x: 0, y: Infinity }
    for (const [index, { x }] of skyline.entries()) {
      if (x + width > limit) break
      let y = 0
      for (let step = skyline[index], next = index + 1; step && step.x < x + width; step = skyline[next++])
        y = Math.max(y, step.y)
      if (y < corner.y) corner = { x, y }
    }
    const end = corner.x + width
    skyline = [
      ...skyline.filter(({ x }) => x < corner.x),
      { x: corner.x, y: corner.y + height },
      { x: end, y: skyline.findLast(({ x }) => x <= end)?.y ?? 0 },
      ...skyline.filter(({ x }) => x > end),
    ]
    return corner
  })
}
