import { cross, range } from 'd3'
import { memo, type ReactNode } from 'react'
import { HealthMarks, LinkStroke } from '@/components/graph/link-marks'
import { groupBy, required, unique } from '@/lib/common/collections'
import { bottomOf, overlaps, type Rect, rightOf } from '@/lib/graph/layout/geometry'
import { linesWithin } from '@/lib/graph/layout/routes'
import { worstHealth } from '@/lib/graph/scene'
import { WEIGHTS } from '@/lib/graph/strokes'
import { EDGE_HEALTHS, EDGE_KINDS } from '@/lib/graph/types'
import type { Drawing } from './use-drawing'

interface LinksProps {
  drawing: Drawing
  /** Indexes of the links to draw. */
  shown: readonly number[]
  look: 'plain' | 'faded' | 'faint' | 'lit'
  /** The scale, if the scene is seen from afar, where dashes, heads and marks are too small to see and costly to draw. */
  farScale?: number | null
}

/** For links that work. The others keep the colour of their health. */
const COLOURS = {
  plain: undefined,
  faded: 'color-mix(in srgb, var(--color-muted) 45%, var(--color-page))',
  faint: undefined,
  lit: 'var(--color-accent)',
}
/** In pixels of the screen, so that trouble shows however far away it is. */
const FAR_WEIGHTS = { ok: 0, unknown: 0, blocking: 0.7, broken: 3 }
const TILE = 640

/** With an area, it draws the fixed tiles that cover it, so that panning adds a few and repaints none of the rest. */
export function Links({ area, ...props }: LinksProps & { area?: Rect | null }): ReactNode {
  if (props.shown.length === 0) return null
  const { width, height } = props.drawing.layout
  if (!area) return <Tile {...props} x={0} y={0} width={width} height={height} />
  const starts = (from: number, to: number): number[] => range(Math.floor(from / TILE) * TILE, to, TILE)
  return cross(starts(area.x, rightOf(area)), starts(area.y, bottomOf(area))).map(([x, y]) => (
    <Tile key={`${x} ${y}`} {...props} x={x} y={y} width={TILE} height={TILE} />
  ))
}

/** One path for all the links of a kind and health, the worst on top. Thousands of elements would slow every frame. */
const Tile = memo(function Tile({
  drawing: { graph, scene, layout },
  shown,
  look,
  farScale = null,
  ...rect
}: LinksProps & Rect): ReactNode {
  const isFar = farScale !== null
  const crossing = shown.filter((index) => overlaps(rect, required(layout.routes[index]).bounds))
  const batches = groupBy(crossing, (index) => {
    const { kind, edges } = required(scene.links[index])
    return `${worstHealth(graph, edges)} ${kind}`
  })
  const drawn = cross(EDGE_HEALTHS, EDGE_KINDS).flatMap(([health, kind]) => {
    const routes = batches.get(`${health} ${kind}`)?.map((index) => required(layout.routes[index]))
    return routes ? [{ key: `${health} ${kind}`, kind, health, routes }] : []
  })
  if (drawn.length === 0) return null
  const { x, y, width, height } = rect
  return (
    <svg
      viewBox={`${x} ${y} ${width} ${height}`}
      aria-hidden
      opacity={look === 'faint' ? 0.15 : 1}
      className="pointer-events-none absolute"
      style={{ left: x, top: y, width, height }}
    >
      {drawn.map(({ key, kind, health, routes }) => (
        <LinkStroke
          key={key}
          {...{ kind, health }}
          line={linesWithin(routes, rect)}
          head={isFar ? '' : unique(routes.map(({ head }) => head)).join('')}
          colour={health === 'ok' ? COLOURS[look] : undefined}
          weight={isFar ? Math.max(WEIGHTS[health], FAR_WEIGHTS[health] / farScale) : undefined}
          isSolid={isFar}
        />
      ))}
      {!isFar &&
        drawn.map(({ key, health, routes }) => (
          <HealthMarks key={key} health={health} at={routes.map(({ mark }) => mark)} />
        ))}
    </svg>
  )
})
