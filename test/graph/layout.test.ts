import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { centreOf, contains, grown, nextInDirection, overlaps, rightOf } from '@/lib/graph/layout/geometry'
import { layOut } from '@/lib/graph/layout/layout'
import { linesWithin, routeThrough } from '@/lib/graph/layout/routes'

const BOX = { width: 120, height: 26, parent: null }
const RUNS = { seed: 6, numRuns: 60, endOnFailure: true }

const flat = (count, links) => ({ aspect: 2, boxes: Array.from({ length: count }, () => BOX), links })
const range = (count) => [...Array(count).keys()]

/** Points along path data made of M, L and C. */
function pointsAlong(line) {
  const points = []
  for (const [, command, numbers] of line.matchAll(/([MLC])([^MLC]+)/g)) {
    const controls = [points.at(-1), ...numbers.split(' ').map((pair) => pair.split(',').map(Number))]
    const at = (polygon, t) =>
      polygon.length === 1
        ? polygon[0]
        : at(
            polygon.slice(1).map(([x, y], i) => [polygon[i][0] * (1 - t) + x * t, polygon[i][1] * (1 - t) + y * t]),
            t,
          )
    points.push(...(command === 'M' ? [controls[1]] : range(20).map((step) => at(controls, (step + 1) / 20))))
  }
  return points.map(([x, y]) => ({ x, y, width: 0, height: 0 }))
}

function crossedBoxes({ rects, routes }, isFrame = (_) => false) {
  const solid = rects.filter((_, index) => !isFrame(index)).map((rect) => grown(rect, -1))
  return routes.filter(({ line }) => pointsAlong(line).some((point) => solid.some((rect) => contains(rect, point))))
    .length
}

/** Boxes of any size, nested at random, with any links between those that are not frames: cycles, twins and loops too. */
const requests = fc
  .record({
    aspect: fc.constantFrom(0.7, 2),
    boxes: fc.array(
      fc.record({ width: fc.integer({ min: 60, max: 300 }), height: fc.constantFrom(26, 44), nest: fc.nat(7) }),
      { minLength: 1, maxLength: 60, size: 'max' },
    ),
    ends: fc.array(fc.tuple(fc.nat(), fc.nat()), { maxLength: 70, size: 'max' }),
  })
  .map(({ aspect, boxes: given, ends }) => {
    const boxes = given.map(({ width, height, nest }, index) => ({
      width,
      height,
      isGroup: height === 44,
      parent: nest < Math.min(index, 4) ? nest : null,
    }))
    const leaves = range(boxes.length).filter((index) => !boxes.some(({ parent }) => parent === index))
    return { aspect, boxes, links: ends.map((pair) => pair.map((end) => leaves[end % leaves.length])) }
  })

describe('any layout', () => {
  it('keeps siblings apart, inside their frame and the picture, and at least as large as asked', () => {
    fc.assert(
      fc.property(requests, (request) => {
        const { rects, width, height } = layOut(request)
        for (const [index, { parent, ...size }] of request.boxes.entries()) {
          expect(contains(rects[parent] ?? { x: 0, y: 0, width, height }, rects[index])).toBe(true)
          expect(rects[index].width >= size.width && rects[index].height >= size.height).toBe(true)
          expect(
            rects.some(
              (other, at) => at < index && request.boxes[at].parent === parent && overlaps(other, rects[index]),
            ),
          ).toBe(false)
        }
      }),
      RUNS,
    )
  })

  it('runs each link from its producer to its consumer', () => {
    fc.assert(
      fc.property(requests, (request) => {
        const { rects, routes } = layOut(request)
        for (const [index, [producer, consumer]] of request.links.entries()) {
          const [x, y] = /^M(.+?),(.+?)L/.exec(routes[index].head).slice(1).map(Number)
          expect(contains(grown(rects[producer], 0.1), { x, y, width: 0, height: 0 })).toBe(true)
          expect(contains(grown(rects[consumer], 0.1), pointsAlong(routes[index].line).at(-1))).toBe(true)
        }
      }),
      RUNS,
    )
  })

  it('runs no link through a box, where there are no frames', () => {
    fc.assert(
      fc.property(requests, (request) => {
        expect(
          crossedBoxes(layOut({ ...request, boxes: request.boxes.map((box) => ({ ...box, parent: null })) })),
        ).toBe(0)
      }),
      RUNS,
    )
  })
})

it('puts producers to the left of their consumers', () => {
  const links = [
    [3, 0],
    [0, 1],
    [3, 1],
    [2, 1],
    [1, 4],
  ]
  const { rects } = layOut(flat(5, links))
  for (const [producer, consumer] of links) expect(rightOf(rects[producer])).toBeLessThan(rects[consumer].x)
})

it('keeps the listed order if asked, against the links', () => {
  const lefts = layOut({
    ...flat(4, [
      [3, 0],
      [2, 1],
    ]),
    inOrder: true,
  }).rects.map(({ x }) => x)
  expect(lefts).toEqual([...new Set(lefts)].sort((a, b) => a - b))
})

it('untangles links that need not cross', () => {
  const { rects } = layOut(
    flat(7, [
      [0, 1],
      [0, 2],
      [0, 3],
      [1, 6],
      [2, 5],
      [3, 4],
    ]),
  )
  expect([6, 5, 4].map((box) => rects[box].y)).toEqual([1, 2, 3].map((box) => rects[box].y))
})

it('draws the two links of a cycle apart, with a head at either end', () => {
  const { rects, routes } = layOut(
    flat(2, [
      [0, 1],
      [1, 0],
    ]),
  )
  const [there, back] = routes.map(({ line }) => pointsAlong(line))
  expect(Math.abs(there[0].y - back[0].y)).toBeGreaterThanOrEqual(8)
  expect(Math.sign(there.at(-1).x - there[0].x)).toBe(Math.sign(centreOf(rects[1]).x - centreOf(rects[0]).x))
  expect(Math.sign(back.at(-1).x - back[0].x)).toBe(Math.sign(centreOf(rects[0]).x - centreOf(rects[1]).x))
})

it.each([
  [
    'a hub with 5,000 readers',
    flat(
      5001,
      range(5000).map((reader) => [0, reader + 1]),
    ),
  ],
  [
    'a stack that reads 2,000',
    flat(
      2001,
      range(2000).map((producer) => [producer + 1, 0]),
    ),
  ],
  [
    'a chain 2,000 deep',
    flat(
      2000,
      range(1999).map((box) => [box, box + 1]),
    ),
  ],
  [
    'a ring of 2,000',
    flat(
      2000,
      range(2000).map((box) => [box, (box + 1) % 2000]),
    ),
  ],
  ['3,000 stacks with no links', flat(3000, [])],
])('gives %s about the shape of the screen', (_, request) => {
  const { width, height } = layOut(request)
  expect(width / height).toBeGreaterThan(1)
  expect(width / height).toBeLessThan(4)
})

it.each([
  [
    'a wrapped layer',
    flat(
      82,
      range(80).flatMap((box) => [
        [80, box],
        [box, 81],
      ]),
    ),
  ],
  [
    'a folded chain',
    flat(
      60,
      range(58).flatMap((box) => [
        [box, box + 1],
        [box, box + 2],
      ]),
    ),
  ],
])('leads links through %s without crossing a box', (_, request) => {
  expect(crossedBoxes(layOut(request))).toBe(0)
})

it('leads links out of a frame between the boxes in it', () => {
  const boxes = [BOX, BOX, ...range(40).map((index) => ({ ...BOX, parent: index < 20 ? 0 : 1 }))]
  const layout = layOut({ aspect: 2, boxes, links: range(20).map((index) => [index + 2, 41 - index]) })
  expect(crossedBoxes(layout, (index) => index < 2)).toBe(0)
})

it('draws of long links only what is in an area, and their shared trunk once', () => {
  const trunk = [
    { x: -500, y: 0 },
    { x: -400, y: 50.5 },
    { x: 400, y: 50.5 },
  ]
  const routes = [0, 100].map((y) => routeThrough([...trunk, { x: 500, y }], 1))
  expect(linesWithin(routes, { x: -100, y: 0, width: 200, height: 100 })).toBe('M-400,50.5L400,50.5')
  expect(linesWithin(routes, { x: -600, y: -50, width: 1200, height: 200 })).toBe(routes[0].line + routes[1].line)
})

it('lays out nothing as nothing', () => {
  expect(layOut(flat(0, []))).toEqual({ width: 0, height: 0, rects: [], routes: [] })
})

it('leads an arrow key to the box in line, and nowhere at the edge', () => {
  const at = (x, y) => ({ x, y, width: 100, height: 26 })
  const rects = [at(0, 0), at(120, 60), at(200, 0), at(0, 36)]
  expect(['right', 'down', 'left', 'up'].map((direction) => nextInDirection(rects, rects[0], direction))).toEqual([
    2,
    3,
    null,
    null,
  ])
})
