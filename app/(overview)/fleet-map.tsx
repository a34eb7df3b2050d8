import type { ReactNode } from 'react'
import { Link } from '@/components/link'
import { Card } from '@/components/ui/card'
import { required } from '@/lib/common/collections'
import { mapOf } from '@/lib/dashboard/fleet-map'
import { versionScale } from '@/lib/graph/colours'
import type { Assessment } from '@/lib/upgrades'
import { BoxButton, Frame } from '../graph/boxes'
import { Links } from '../graph/links'

/** A still picture of the fleet, which opens the graph page. */
export function FleetMap({ assessment }: { assessment: Assessment }): ReactNode {
  const { zoom, ...drawing } = mapOf(assessment)
  const { graph, scene, layout } = drawing
  const scale = versionScale(graph.releases)
  const boxes = scene.boxes.map((box, index) => ({ box, index, rect: required(layout.rects[index]) }))
  return (
    <Card
      title="Graph"
      hint="Colour is the version. An arrow points at the state that is read."
      action={
        <Link href="/graph" className="link">
          Explore
        </Link>
      }
    >
      <div className="relative">
        <div inert className="relative mx-auto" style={{ width: layout.width, height: layout.height, zoom }}>
          {boxes.map(({ box, index, rect }) => box.kind === 'frame' && <Frame key={index} rect={rect} />)}
          <Links drawing={drawing} shown={[...scene.links.keys()]} look="plain" />
          {boxes.map((placed) => (
            <BoxButton
              key={placed.index}
              {...placed}
              graph={graph}
              scale={scale}
              isTabStop={false}
              look="plain"
              tag={null}
            />
          ))}
        </div>
        <Link href="/graph" tabIndex={-1} aria-hidden className="absolute inset-0" />
      </div>
    </Card>
  )
}
