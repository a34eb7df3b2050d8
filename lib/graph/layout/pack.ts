import { boundsOf, type Point, type Size, viewWidth } from './geometry'

/** Limits to try, as multiples of the one that would be right if the pieces left no holes. */
const LIMITS = [0.8, 0.9, 1, 1.05, 1.1, 1.2, 1.3, 1.45, 1.6, 2]
/** Straight columns are easier to read than a tight fit, and worth drawing this much smaller. */
const RAGGED_COST = 1.06
/** So few unlinked boxes go one above the other: side by side they would look like a chain. */
const MOST_IN_ONE_COLUMN = 4
const TALLEST_SINGLE_COLUMN = 240

/** Places the pieces without overlap, in a block that is as near to the aspect as a few tries find. */
export function pack(pieces: readonly Size[], aspect: number): Point[] {
  const height = pieces.reduce((sum, piece) => sum + piece.height, 0)
  if (pieces.length === 1 || (pieces.length <= MOST_IN_ONE_COLUMN && height <= TALLEST_SINGLE_COLUMN))
    return inColumns(pieces, Infinity)
  const area = pieces.reduce((sum, piece) => sum + piece.width * piece.height, 0)
  const widest = pieces.reduce((most, { width }) => Math.max(most, width), 0)
  const rated = (corners: Point[], factor: number): { corners: Point[]; cost: number } => ({
    corners,
    cost: factor * viewWidth(boundsOf(corners.map((corner, index) => ({ ...pieces[index], ...corner }))), aspect),
  })
  const tries = LIMITS.flatMap((limit) => [
    rated(inColumns(pieces, limit * Math.sqrt(area / aspect)), 1),
    rated(onSkyline(pieces, Math.max(widest, limit * Math.sqrt(area * aspect))), RAGGED_COST),
  ])
  return tries.reduce((best, next) => (next.cost < best.cost ? next : best)).corners
}

/** Down and then across, as in a newspaper. */
function inColumns(pieces: readonly Size[], tallest: number): Point[] {
  let [x, y, right] = [0, 0, 0]
  return pieces.map(({ width, height }) => {
    if (y > 0 && y + height > tallest) [x, y] = [right, 0]
    right = Math.max(right, x + width)
    y += height
    return { x, y: y - height }
  })
}

/** Each piece in turn takes the highest free place, and of those the leftmost. */
function onSkyline(pieces: readonly Size[], widest: number): Point[] {
  // Each step of the skyline runs from its x to that of the next.
  let skyline: Point[] = [{ x: 0, y: 0 }]
  return pieces.map(({ width, height }) => {
    let corner = { x: 0, y: Infinity }
    for (const [index, { x }] of skyline.entries()) {
      if (x + width > widest) break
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
