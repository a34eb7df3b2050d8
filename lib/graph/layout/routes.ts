import { pairs } from 'd3'
import { required } from '@/lib/common/collections'
import {
  bottomOf,
  boundsOf,
  centreOf,
  COLUMN_GAP,
  contains,
  grown,
  overlaps,
  type Point,
  type Rect,
  rightOf,
  ROW_GAP,
} from './geometry'

/** A link as it is drawn. `line` and `head` are SVG path data. */
export interface Route {
  /** It starts at the producer, so that the dashes of links that share a trunk fall together. */
  line: string
  /** A triangle that points at the producer. */
  head: string
  /** A place for a mark, beside the consumer: the producer's end is often shared with other links. */
  mark: Point
  bounds: Rect
}

const HEAD_LENGTH = 7
const MARK_DISTANCE = 9
const TURN = 22

const at = ({ x, y }: Point): string => `${Math.round(x * 10) / 10},${Math.round(y * 10) / 10}`

/** Joins points from producer to consumer with level-ended curves. `heading` is 1 if it sets out to the right, else -1. */
export function routeThrough(given: readonly Point[], heading: 1 | -1): Route {
  const tip = required(given[0])
  const start = { x: tip.x + heading * HEAD_LENGTH, y: tip.y }
  const points = [start, ...given.slice(1).map((point) => (point.x === tip.x && point.y === tip.y ? start : point))]
  let line = `M${at(start)}`
  let direction: number = heading
  for (const [from, to] of pairs(points)) {
    const across = to.x - from.x
    if (from.y === to.y) line += `L${at(to)}`
    else if (Math.abs(across) <= HEAD_LENGTH) {
      const bulge = direction * TURN
      line += `C${at({ x: from.x + bulge, y: from.y })} ${at({ x: to.x + bulge, y: to.y })} ${at(to)}`
      direction = -direction
    } else line += `C${at({ x: from.x + across / 2, y: from.y })} ${at({ x: from.x + across / 2, y: to.y })} ${at(to)}`
  }
  const end = required(points.at(-1))
  const mark = { x: end.x - direction * MARK_DISTANCE, y: end.y }
  const head = `M${at(tip)}L${at({ x: start.x, y: tip.y - 3.5 })}v7z`
  return { line, head, mark, bounds: grown(boundsOf(given), TURN) }
}

/**
 * The routes' lines as one path, without what lies outside the area, and with each shared stretch once. Browsers stroke a
 * path whole for every tile of the screen, which takes seconds for the long links of a hub with thousands of readers.
 */
export function linesWithin(routes: readonly Route[], area: Rect): string {
  const pieces = new Set<string>()
  for (const { line, bounds } of routes) {
    if (contains(area, bounds)) {
      pieces.add(line)
      continue
    }
    const commands = [...line.matchAll(/[MLC][^MLC]*?(-?[\d.]+),(-?[\d.]+)(?=[LC]|$)/g)]
    for (const [from, [command, x, y]] of pairs(commands)) {
      const ends = [
        { x: Number(from[1]), y: Number(from[2]) },
        { x: Number(x), y: Number(y) },
      ]
      if (overlaps(area, grown(boundsOf(ends), TURN))) pieces.add(`M${from[1]},${from[2]}${command}`)
    }
  }
  return [...pieces].join('')
}

/** For a stack that reads its own state. */
export function loopAt(rect: Rect): Route {
  const [x, { y }] = [rightOf(rect), centreOf(rect)]
  return routeThrough(
    [
      { x, y: y - 7 },
      { x, y: y + 7 },
    ],
    1,
  )
}

/**
 * Carries a link from a point on the side of `box` out to the same side of the frame around it. It runs level if
 * none of the frame's other boxes is in the way, and else along the nearest gap that is clear. A box that is
 * walled in has no such gap, and its link passes behind the others.
 */
export function wayOut(from: Point, box: Rect, siblings: readonly Rect[], edge: number): Point[] {
  const side = Math.sign(edge - from.x)
  const ahead = siblings.filter((other) => (side > 0 ? rightOf(other) > rightOf(box) : other.x < box.x))
  const isClear = (y: number): boolean => ahead.every((other) => y < other.y - 2 || y > bottomOf(other) + 2)
  if (isClear(from.y)) return [{ x: edge, y: from.y }]
  const lanes = ahead.flatMap((other) => [other.y - ROW_GAP / 2, bottomOf(other) + ROW_GAP / 2])
  const turn = { x: from.x + side * COLUMN_GAP, y: from.y }
  const isOpen = (y: number): boolean => !ahead.some((other) => overlaps(other, boundsOf([from, { ...turn, y }])))
  const y =
    lanes.sort((a, b) => Math.abs(a - from.y) - Math.abs(b - from.y)).find((lane) => isClear(lane) && isOpen(lane)) ??
    from.y
  return [
    { ...turn, y },
    { x: edge, y },
  ]
}
