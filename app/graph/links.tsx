import { memo, type ReactNode } from 'react'
import { HealthMarks, LinkStroke } from '@/components/graph/link-marks'
import { groupBy, required } from '@/lib/common/collections'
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

/** One path for all the links of a kind and health, the worst on top. Thousands of elements would slow every frame. */
export const Links = memo(function Links({
  drawing: { graph, scene, layout },
  shown,
  look,
  farScale = null,
}: LinksProps): ReactNode {
  const isFar = farScale !== null
  const batches = groupBy(shown, (index) => {
    const { kind, edges } = required(scene.links[index])
    return `${worstHealth(graph, edges)} ${kind}`
  })
  const drawn = EDGE_HEALTHS.flatMap((health) =>
    EDGE_KINDS.flatMap((kind) => {
      const routes = batches.get(`${health} ${kind}`)?.map((index) => required(layout.routes[index]))
      return routes ? [{ key: `${health} ${kind}`, kind, health, routes }] : []
    }),
  )
  return (
    <svg
      width={layout.width}
      height={layout.height}
      aria-hidden
      data-links={look}
      opacity={look === 'faint' ? 0.15 : 1}
      className="pointer-events-none absolute overflow-visible"
    >
      {drawn.map(({ key, kind, health, routes }) => (
        <LinkStroke
          key={key}
          {...{ kind, health }}
          line={routes.map(({ line }) => line).join('')}
          head={isFar ? '' : routes.map(({ head }) => head).join('')}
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
