export interface Point {
  x: number
  y: number
}

export interface Size {
  width: number
  height: number
}

export type Rect = Point & Size

/** Indexes of two boxes: a producer, and its consumer. */
export type Pair = readonly [number, number]

/** Sibling boxes in place, measured from their own top left corner. */
export interface Arrangement extends Size {
  rects: Map<number, Rect>
  /** Whether the first of two linked boxes is the one that their link leaves to the right. */
  precedes(a: number, b: number): boolean
  /** The points that a link passes on its way from the box that precedes to the other. */
  between(a: number, b: number): Point[]
}

/** Between boxes, one above the other. A link can run along it. */
export const ROW_GAP = 10
/** Between boxes side by side that are not linked. A link can turn in it. */
export const COLUMN_GAP = 26

export const rightOf = ({ x, width }: Rect): number => x + width
export const bottomOf = ({ y, height }: Rect): number => y + height
export const centreOf = ({ x, y, width, height }: Rect): Point => ({ x: x + width / 2, y: y + height / 2 })

export function moved<Shape extends Point>(shape: Shape, by: Point): Shape {
  return { ...shape, x: shape.x + by.x, y: shape.y + by.y }
}

export function overlaps(a: Rect, b: Rect): boolean {
  return a.x < rightOf(b) && b.x < rightOf(a) && a.y < bottomOf(b) && b.y < bottomOf(a)
}

export function contains(outer: Rect, inner: Rect): boolean {
  return (
    outer.x <= inner.x && outer.y <= inner.y && rightOf(inner) <= rightOf(outer) && bottomOf(inner) <= bottomOf(outer)
  )
}

export function grown({ x, y, width, height }: Rect, margin: number): Rect {
  return { x: x - margin, y: y - margin, width: width + 2 * margin, height: height + 2 * margin }
}

/** The smallest rectangle around at least one shape. */
export function boundsOf(shapes: Iterable<Point & Partial<Size>>): Rect {
  let [left, top, right, bottom] = [Infinity, Infinity, -Infinity, -Infinity]
  for (const { x, y, width = 0, height = 0 } of shapes) {
    left = Math.min(left, x)
    top = Math.min(top, y)
    right = Math.max(right, x + width)
    bottom = Math.max(bottom, y + height)
  }
  return { x: left, y: top, width: right - left, height: bottom - top }
}

/** The width of the smallest view of this aspect that shows all of the size. The less, the larger it can be drawn. */
export function viewWidth({ width, height }: Size, aspect: number): number {
  return Math.max(width, height * aspect)
}

const DIRECTIONS = { left: [-1, 0], right: [1, 0], up: [0, -1], down: [0, 1] } as const
export type Direction = keyof typeof DIRECTIONS

/** The index of the rectangle that an arrow key leads to, or null at the edge. One in line wins over a nearer one aside. */
export function nextInDirection(rects: readonly Rect[], from: Rect, direction: Direction): number | null {
  const [dx, dy] = DIRECTIONS[direction]
  const gap = (start: number, end: number, otherStart: number, otherEnd: number): number =>
    Math.max(0, otherStart - end, start - otherEnd)
  let best: { index: number; cost: number } | null = null
  for (const [index, rect] of rects.entries()) {
    const [across, down] = [centreOf(rect).x - centreOf(from).x, centreOf(rect).y - centreOf(from).y]
    const gapX = gap(from.x, rightOf(from), rect.x, rightOf(rect))
    const gapY = gap(from.y, bottomOf(from), rect.y, bottomOf(rect))
    const [ahead, aside] = dx === 0 ? [gapY, gapX] : [gapX, gapY]
    if (ahead === 0 || across * dx + down * dy <= 0) continue
    const cost = ahead + 3 * aside + Math.abs(dx === 0 ? across : down) / 100
    if (!best || cost < best.cost) best = { index, cost }
  }
  return best?.index ?? null
}
