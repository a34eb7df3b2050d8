import { formatNumber } from '@/lib/common/text'
import { VERDICTS } from '@/lib/upgrades/verdicts'
import type { VersionScale } from '../colours'
import type { Point } from '../layout/geometry'
import { releaseShares } from '../scene'
import { textWidth } from '../sizes'
import { DASHES } from '../strokes'
import { EDGE_HEALTHS, EDGE_KINDS, type Graph } from '../types'
import { HEALTH_WORDS, KIND_WORDS, UNKNOWN_RELEASE, verdictWord } from '../words'
import { HEALTH_COLOURS, PRINT } from './print'
import { element, healthMark, text, verdictShape } from './svg-shapes'

const LINE_HEIGHT = 20
const SYMBOL_WIDTH = 22

interface Entry {
  label: string
  symbol(centre: Point): string
}

/** What the colours, shapes and lines of this graph mean, wrapped to the width. */
export function svgLegend(
  graph: Graph,
  scale: VersionScale,
  corner: Point,
  width: number,
): { markup: string; height: number } {
  const parts: string[] = []
  let y = corner.y
  for (const [heading, entries] of Object.entries(sectionsOf(graph, scale))) {
    if (entries.length === 0) continue
    const indent = corner.x + 76
    let x = indent
    parts.push(text(heading, { x: corner.x, y }, { fill: PRINT.muted }))
    for (const { label, symbol } of entries) {
      const needed = SYMBOL_WIDTH + textWidth(label)
      if (x > indent && x + needed > corner.x + width) [x, y] = [indent, y + LINE_HEIGHT]
      parts.push(symbol({ x: x + 7, y }), text(label, { x: x + SYMBOL_WIDTH, y }))
      x += needed + 16
    }
    y += LINE_HEIGHT
  }
  return { markup: parts.join(''), height: y - corner.y }
}

function sectionsOf(graph: Graph, scale: VersionScale): Record<string, Entry[]> {
  const { nodes, edges } = graph
  // The title counts no partner either.
  const stacks = nodes.flatMap(({ verdict }, index) => (verdict === null ? [] : [index]))
  const versions = releaseShares(graph, stacks).map(({ release, count }): Entry => ({
    label: `${release ?? UNKNOWN_RELEASE} (${formatNumber(count)})`,
    symbol: ({ x, y }) => element('rect', { x: x - 6, y: y - 6, width: 12, height: 12, rx: 3, fill: scale(release) }),
  }))
  const verdicts = [...VERDICTS, null]
    .filter((verdict) => nodes.some((node) => node.verdict === verdict))
    .map((verdict): Entry => ({ label: verdictWord(verdict), symbol: (centre) => verdictShape(verdict, centre) }))
  const kinds = EDGE_KINDS.filter((kind) => edges.some((edge) => edge.kind === kind)).map((kind): Entry => ({
    label: KIND_WORDS[kind].label.toLowerCase(),
    symbol: ({ x, y }) =>
      element('path', {
        d: `M${x - 8},${y}h18`,
        stroke: HEALTH_COLOURS.ok,
        'stroke-width': 1.5,
        'stroke-linecap': 'butt',
        'stroke-dasharray': DASHES[kind],
      }),
  }))
  const healths = EDGE_HEALTHS.filter((health) => health !== 'ok' && edges.some((edge) => edge.health === health))
    .reverse()
    .map((health): Entry => ({
      label: HEALTH_WORDS[health].label.toLowerCase(),
      symbol: (centre) => healthMark(health, centre),
    }))
  return { Version: versions, Readiness: verdicts, Reads: [...kinds, ...healths] }
}
