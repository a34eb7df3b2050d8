import { graphOf } from '@/lib/graph/graph'
import { type Layout, layOut } from '@/lib/graph/layout/layout'
import type { Scene } from '@/lib/graph/scene'
import { layoutRequest } from '@/lib/graph/sizes'
import type { Graph } from '@/lib/graph/types'
import { overviewOf } from '@/lib/graph/write/overview'
import type { Assessment } from '@/lib/upgrades'
import { memoize } from './memo'

export interface FleetMap {
  graph: Graph
  scene: Scene
  layout: Layout
  /** Makes it fit its card. */
  zoom: number
}

const MOST_BOXES = 24
/** The card's inner width in the narrowest window, and a height that leaves room for the lists. */
const [WIDTH, HEIGHT] = [840, 400]

export const mapOf = memoize((assessment: Assessment): FleetMap => {
  const graph = graphOf(assessment)
  const scene = overviewOf(graph, MOST_BOXES)
  const layout = layOut(layoutRequest(graph, scene, WIDTH / HEIGHT))
  return { graph, scene, layout, zoom: Math.min(1, WIDTH / layout.width, HEIGHT / layout.height) }
})
