import { required } from '@/lib/common/collections'
import { formatNumber, plural } from '@/lib/common/text'
import { inkOn, type VersionScale, versionScale } from '../colours'
import { centreOf, type Rect, rightOf } from '../layout/geometry'
import { FRAME_HEADER, type Layout, layOut } from '../layout/layout'
import { type Box, releaseShares, type Scene, troublesOf, worstHealth } from '../scene'
import { chipWidth, FONT_SIZE, layoutRequest, shorten, textWidth } from '../sizes'
import { DASHES, WEIGHTS } from '../strokes'
import { EDGE_HEALTHS, type Graph } from '../types'
import { describeGroup, describeNode } from '../words'
import { overviewOf } from './overview'
import { HEALTH_COLOURS, PRINT } from './print'
import { svgLegend } from './svg-legend'
import { element, escaped, healthMark, text, verdictShape } from './svg-shapes'

export interface SvgOptions {
  /** With more stacks than this, folders close to a bar of their versions. */
  mostBoxes?: number
  /** Width over height to aim for. The default suits an upright sheet of paper. */
  aspect?: number
}

const NARROWEST = 720
const INSET = 24

/**
 * The graph and its legend as one `<svg>` element, which serves as a file and inside HTML. It has no ids, styles or
 * scripts, so several can share a page under any content security policy.
 */
export function graphSvg(graph: Graph, { mostBoxes = 70, aspect = 0.9 }: SvgOptions = {}): string {
  const scene = overviewOf(graph, mostBoxes)
  const layout = layOut(layoutRequest(graph, scene, aspect))
  const scale = versionScale(graph.releases)
  const width = Math.max(NARROWEST, layout.width)
  const stacks = plural(graph.nodes.filter(({ verdict }) => verdict !== null).length, 'stack')
  const title = `${stacks}, and their readiness for ${graph.target}`
  const isGrouped = scene.boxes.some(({ kind }) => kind === 'group')
  const hint = `An arrow points at the stack that is read.${isGrouped ? ' A bar shows the versions in a folder.' : ''}`
  const legend = svgLegend(graph, scale, { x: INSET, y: 66 }, width - 2 * INSET)
  const top = 46 + legend.height
  const height = top + layout.height
  const drawn = (kind: Box['kind'], draw: (box: Box, rect: Rect) => string): string[] =>
    scene.boxes.flatMap((box, index) => (box.kind === kind ? `${draw(box, required(layout.rects[index]))}\n` : []))

  const root = {
    xmlns: 'http://www.w3.org/2000/svg',
    width,
    height,
    viewBox: `0 0 ${width} ${height}`,
    role: 'img',
    'aria-label': `Dependency graph of ${title}`,
    'font-family': 'system-ui, Helvetica, Arial, sans-serif',
    'font-size': FONT_SIZE,
    fill: PRINT.ink,
    'stroke-linecap': 'round',
    'stroke-linejoin': 'round',
  }
  const picture = element(
    'g',
    { transform: `translate(0 ${top})` },
    ...drawn('frame', frameShape),
    ...linkShapes(graph, scene, layout),
    ...drawn('group', (box, rect) => groupShape(graph, box, rect, scale)),
    ...drawn('stack', (box, rect) => stackShape(graph, box, rect, scale)),
  )
  return `${element(
    'svg',
    root,
    element('rect', { width, height, fill: PRINT.surface }),
    text(title, { x: INSET, y: 22 }, { 'font-size': 14, 'font-weight': 600 }),
    text(hint, { x: INSET, y: 42 }, { fill: PRINT.muted }),
    `${legend.markup}\n`,
    picture,
  )}\n`
}

function linkShapes(graph: Graph, { links }: Scene, { routes }: Layout): string[] {
  const drawn = links
    .map(({ kind, edges }, index) => ({ kind, health: worstHealth(graph, edges), ...required(routes[index]) }))
    .sort((a, b) => EDGE_HEALTHS.indexOf(a.health) - EDGE_HEALTHS.indexOf(b.health))
  const lines = drawn.map(({ kind, health, line, head }) => {
    const stroke = { stroke: HEALTH_COLOURS[health], 'stroke-width': WEIGHTS[health], 'stroke-linecap': 'butt' }
    const path = element('path', { d: line, fill: 'none', ...stroke, 'stroke-dasharray': DASHES[kind] })
    return `${path}${element('path', { d: head, fill: stroke.stroke })}\n`
  })
  return [...lines, ...drawn.map(({ health, mark }) => healthMark(health, mark))]
}

function frameShape({ label }: Box, rect: Rect): string {
  return (
    element('rect', { ...rect, rx: 8, fill: PRINT.frame, stroke: PRINT.line }) +
    text(shorten(label), { x: rect.x + 12, y: rect.y + FRAME_HEADER / 2 }, { 'font-weight': 600 })
  )
}

function stackShape(graph: Graph, { label, nodes }: Box, rect: Rect, scale: VersionScale): string {
  const node = required(graph.nodes[required(nodes[0])])
  const [chip, colour, { y }] = [chipWidth(graph), scale(node.release), centreOf(rect)]
  return element(
    'g',
    {},
    element('title', {}, escaped(`${node.name}: ${describeNode(node)}`)),
    element('rect', { ...rect, rx: 5, fill: PRINT.surface, stroke: PRINT.line }),
    element('rect', { ...rect, width: chip, rx: 5, fill: colour }),
    text(
      node.release ?? '?',
      { x: rect.x + chip / 2, y },
      { fill: inkOn(colour), 'font-size': 11, 'text-anchor': 'middle' },
    ),
    text(shorten(label), { x: rect.x + chip + 6, y }),
    verdictShape(node.verdict, { x: rightOf(rect) - 13, y }),
  )
}

function groupShape(graph: Graph, box: Box, rect: Rect, scale: VersionScale): string {
  const { blocked, broken } = troublesOf(graph, box)
  const [left, upper, lower] = [rect.x + 8, rect.y + 14, rect.y + 31]
  const parts = [
    element('title', {}, escaped(`${box.key}: ${describeGroup(graph, box).join(', ')}`)),
    element('rect', { ...rect, rx: 6, fill: PRINT.surface, stroke: PRINT.line }),
    text(shorten(box.label), { x: left, y: upper }, { 'font-weight': 500 }),
    text(
      formatNumber(box.nodes.length),
      { x: rightOf(rect) - 8, y: upper },
      { fill: PRINT.muted, 'text-anchor': 'end' },
    ),
  ]
  let right = rightOf(rect) - 8
  for (const [kind, count] of Object.entries({ blocked, broken })) {
    if (count === 0) continue
    right -= textWidth(formatNumber(count))
    const centre = { x: right - 9, y: lower }
    parts.push(text(formatNumber(count), { x: right, y: lower }, { fill: PRINT.danger }))
    parts.push(kind === 'blocked' ? verdictShape('blocked', centre) : healthMark('broken', centre))
    right -= 21
  }
  let x = left
  for (const { release, count } of releaseShares(graph, box.nodes)) {
    const width = ((right - left) * count) / box.nodes.length
    parts.push(element('rect', { x, y: lower - 4, width, height: 8, fill: scale(release) }))
    x += width
  }
  return element('g', {}, ...parts)
}
