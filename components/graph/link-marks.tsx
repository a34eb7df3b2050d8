import type { ReactNode } from 'react'
import type { Point } from '@/lib/graph/layout/geometry'
import { DASHES, MARK_RADIUS, MARKS, WEIGHTS } from '@/lib/graph/strokes'
import type { EdgeHealth, EdgeKind } from '@/lib/graph/types'

/** Opaque, so that a trunk that many links share is no darker than one link. */
export const HEALTH_COLOURS: Record<EdgeHealth, string> = {
  ok: 'color-mix(in srgb, var(--color-muted) 70%, var(--color-page))',
  unknown: 'var(--color-muted)',
  blocking: 'light-dark(#c26a00, var(--color-warning))',
  broken: 'light-dark(#d0202f, #ff6369)',
}

interface LinkStrokeProps {
  kind: EdgeKind
  health: EdgeHealth
  /** SVG path data, of one link or of many. */
  line: string
  head: string
  colour?: string
  isSolid?: boolean
  weight?: number
}

export function LinkStroke({
  kind,
  health,
  line,
  head,
  colour = HEALTH_COLOURS[health],
  isSolid,
  weight = WEIGHTS[health],
}: LinkStrokeProps): ReactNode {
  return (
    <g data-kind={kind} data-health={health} style={{ color: colour }}>
      <path
        d={line}
        fill="none"
        stroke="currentColor"
        strokeWidth={weight}
        strokeDasharray={isSolid ? undefined : DASHES[kind]}
      />
      <path d={head} fill="currentColor" />
    </g>
  )
}

/** A disc with the health's sign at each of the points. */
export function HealthMarks({ health, at }: { health: EdgeHealth; at: readonly Point[] }): ReactNode {
  if (health === 'ok') return null
  const repeated = (shape: string): string => at.map(({ x, y }) => `M${x},${y}${shape}`).join('')
  return (
    <g fill="none" strokeLinecap="round" strokeLinejoin="round">
      <path d={repeated('h.01')} style={{ stroke: HEALTH_COLOURS[health] }} strokeWidth={2 * MARK_RADIUS} />
      <path d={repeated(MARKS[health])} className="stroke-surface" strokeWidth={1.5} />
    </g>
  )
}

export function HealthIcon({ health }: { health: EdgeHealth }): ReactNode {
  return (
    <svg width={14} height={14} aria-hidden className="shrink-0">
      <HealthMarks health={health} at={[{ x: 7, y: 7 }]} />
    </svg>
  )
}

/** A short piece of a link, for a legend or a list. */
export function LinkSample({ kind, health = 'ok' }: { kind: EdgeKind; health?: EdgeHealth }): ReactNode {
  return (
    <svg width={30} height={14} aria-hidden className="shrink-0">
      <LinkStroke kind={kind} health={health} line="M7,7H30" head="M0,7l7,-3.5v7z" />
      <HealthMarks health={health} at={[{ x: 23, y: 7 }]} />
    </svg>
  )
}
