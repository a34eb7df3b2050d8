import { memo, type ReactNode } from 'react'
import { HealthMarks, LinkStroke } from '@/components/graph/link-marks'
import { groupBy, required } from '@/lib/common/collections'
import { worstHealth } from '@/lib/graph/scene'
import { EDGE_HEALTHS, EDGE_KINDS } from '@/lib/graph/types'
import type { Drawing } from './use-drawing'

interface LinksProps {
  drawing: Drawing
  /** Indexes of the links to draw. */
  shown: readonly number[]
  look: 'plain' | 'faded' | 'faint' | 'lit'
  /** From afar, dashes, heads and marks are too small to see, and costly to draw. */
  isFar?: boolean
}

const OPACITIES = { plain: 1, faded: 0.45, faint: 0.15, lit: 1 }

/** One path for all the links of a kind and health, the worst on top. Thousands of elements would slow every frame. */
export const Links = memo(function Links({
  drawing: { graph, scene, layout },
  shown,
  look,
  isFar = false,
}: LinksProps): ReactNode {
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
      opacity={OPACITIES[look]}
      className="pointer-events-none absolute overflow-visible"
    >
      {drawn.map(({ key, kind, health, routes }) => (
        <LinkStroke
          key={key}
          {...{ kind, health }}
          line={routes.map(({ line }) => line).join('')}
          head={isFar ? '' : routes.map(({ head }) => head).join('')}
          colour={look === 'lit' && health === 'ok' ? 'var(--color-accent)' : undefined}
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
