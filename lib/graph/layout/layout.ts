import { pairs } from 'd3'
import { append, cached, groupBy, required } from '@/lib/common/collections'
import {
  type Arrangement,
  centreOf,
  moved,
  type Pair,
  type Point,
  type Rect,
  rightOf,
  type Size,
  viewWidth,
} from './geometry'
import type { Sibling } from './component'
import { loopAt, type Route, routeThrough, wayOut } from './routes'
import { arrangeSiblings } from './siblings'

/** Plain data, so that it passes cheaply to a worker. */
export interface LayoutRequest {
  aspect: number
  /** A box that others name as their parent is a frame: it comes before them, and grows to hold them. */
  boxes: (Size & { parent: number | null; isGroup?: boolean })[]
  /** Between boxes that are not frames. */
  links: Pair[]
  /** Lines the outermost boxes up from left to right as they are listed, whichever way their links run. */
  inOrder?: boolean
}

/** Both lists are in the request's order. */
export interface Layout extends Size {
  rects: Rect[]
  routes: Route[]
}

export const FRAME_HEADER = 32
const FRAME_PADDING = 12
/** Leaves room for a loop, or a link that runs round the outside. */
const MARGIN = 24
/** How far apart two links between the same boxes end. */
const TWIN_GAP = 8
/** Frames pack better in some shapes than in others. While it is cheap, each of these multiples of the aspect is tried. */
const FRAME_SHAPES = [1, 0.12, 0.3, 0.55, 2]
const MOST_BOXES_TO_RETRY = 400

type Frame = number | null

/** A link's ends, each with the frames around it, from the inside out and short of the frame that holds both. */
interface Crossing {
  frame: Frame
  producer: number[]
  consumer: number[]
}

/** Layers from left to right within each frame, where a frame counts as one box among its siblings. */
export function layOut({ aspect, boxes, links, inOrder }: LayoutRequest): Layout {
  if (boxes.length === 0) return { width: 0, height: 0, rects: [], routes: [] }
  const children = groupBy(boxes.keys(), (box) => required(boxes[box]).parent)
  const crossings = links.map((link) => crossingOf(link, boxes))
  const pairsIn = new Map<Frame, Pair[]>()
  for (const { frame, producer, consumer } of crossings) {
    if (producer.length > 0) append(pairsIn, frame, [required(producer.at(-1)), required(consumer.at(-1))])
  }

  if (inOrder) {
    const forwards = (pairsIn.get(null) ?? []).map(([a, b]): Pair => (a < b ? [a, b] : [b, a]))
    pairsIn.set(null, [...pairs(required(children.get(null))), ...forwards])
  }

  function arrangeAll(frameAspect: number): Map<Frame, Arrangement> {
    const arrangements = new Map<Frame, Arrangement>()
    for (const [frame, held] of [...children].sort(([a], [b]) => (b ?? -1) - (a ?? -1))) {
      const siblings = held.map((box): [number, Sibling] => {
        const { width, height, isGroup } = required(boxes[box])
        const inner = arrangements.get(box)
        if (!inner) return [box, { width, height, stretches: true, isGroup: isGroup && !inOrder }]
        const outer = {
          width: Math.max(width, inner.width + 2 * FRAME_PADDING),
          height: inner.height + FRAME_HEADER + FRAME_PADDING,
        }
        return [box, { ...outer, stretches: false }]
      })
      const fillsView = frame === null || (children.get(null)?.length === 1 && frame === 0)
      arrangements.set(
        frame,
        arrangeSiblings(new Map(siblings), pairsIn.get(frame) ?? [], fillsView ? aspect : frameAspect),
      )
    }
    return arrangements
  }

  const shapes = children.size > 1 && boxes.length <= MOST_BOXES_TO_RETRY ? FRAME_SHAPES : [1]
  const costOf = (arrangements: Map<Frame, Arrangement>): number => viewWidth(required(arrangements.get(null)), aspect)
  const arrangements = shapes
    .map((shape) => arrangeAll(aspect * shape))
    .reduce((best, next) => (costOf(next) < costOf(best) ? next : best))

  const rects: Rect[] = []
  const rectOf = (box: number): Rect => required(rects[box])
  const originOf = (frame: Frame): Point =>
    frame === null ? { x: MARGIN, y: MARGIN } : moved({ x: FRAME_PADDING, y: FRAME_HEADER }, rectOf(frame))
  for (const [box, { parent }] of boxes.entries())
    rects.push(moved(required(arrangements.get(parent)?.rects.get(box)), originOf(parent)))

  /** From the side of a box out through the frames around it. */
  function leave(nested: readonly number[], side: 'left' | 'right', shift: number): Point[] {
    const edgeOf = (box: number): number => (side === 'left' ? rectOf(box).x : rightOf(rectOf(box)))
    const box = required(nested[0])
    const points = [{ x: edgeOf(box), y: centreOf(rectOf(box)).y + shift }]
    for (const [index, frame] of nested.slice(1).entries()) {
      const siblings = required(children.get(frame)).map(rectOf)
      points.push(...wayOut(required(points.at(-1)), rectOf(required(nested[index])), siblings, edgeOf(frame)))
    }
    return points
  }

  const twins = new Map<string, number[]>()
  for (const [index, [a, b]] of links.entries()) append(twins, pairKey(a, b), index)
  const ways = new Map<string, Point[]>()
  const routes = crossings.map(({ frame, producer, consumer }, index) => {
    const [a, b] = required(links[index])
    if (a === b) return loopAt(rectOf(a))
    const arrangement = required(arrangements.get(frame))
    const isForward = arrangement.precedes(required(producer.at(-1)), required(consumer.at(-1)))
    const same = required(twins.get(pairKey(a, b)))
    const shift = shiftOf(same.indexOf(index), same.length, isForward)
    const way = (nested: number[], side: 'left' | 'right'): Point[] =>
      cached(ways, `${nested[0]} ${nested.length} ${side} ${shift}`, () => leave(nested, side, shift))
    const [left, right] = isForward ? [producer, consumer] : [consumer, producer]
    const middle = arrangement
      .between(required(left.at(-1)), required(right.at(-1)))
      .map((point) => moved(point, originOf(frame)))
    const points = [...way(left, 'right'), ...middle, ...way(right, 'left').toReversed()]
    return isForward ? routeThrough(points, 1) : routeThrough(points.reverse(), -1)
  })

  const { width, height } = required(arrangements.get(null))
  return { width: width + 2 * MARGIN, height: height + 2 * MARGIN, rects, routes }
}

/**
 * How far below the middle of its boxes a link ends. Links between the same two boxes lie side by side. A lone one that
 * runs backwards lies low, or its head would seem to belong to the links that leave the same side.
 */
function shiftOf(position: number, twins: number, isForward: boolean): number {
  if (twins === 1) return isForward ? 0 : TWIN_GAP
  return (position - (twins - 1) / 2) * Math.min(TWIN_GAP, (2 * TWIN_GAP) / twins)
}

function pairKey(a: number, b: number): string {
  return a < b ? `${a} ${b}` : `${b} ${a}`
}

function crossingOf([from, to]: Pair, boxes: LayoutRequest['boxes']): Crossing {
  const outwards = (box: Frame): number[] => (box === null ? [] : [box, ...outwards(required(boxes[box]).parent)])
  const [producer, consumer] = [outwards(from), outwards(to)]
  let frame: Frame = null
  while (producer.length > 0 && producer.at(-1) === consumer.at(-1)) {
    frame = required(producer.pop())
    consumer.pop()
  }
  return { frame, producer, consumer }
}
