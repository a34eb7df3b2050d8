import { expect, it } from 'vitest'
import { layOut } from '@/lib/graph/layout/layout'
import { FONT_SIZE, layoutRequest } from '@/lib/graph/sizes'
import { viewOf } from '@/lib/graph/view'
import { parseViewState } from '@/lib/graph/view-state'
import { graphMermaid } from '@/lib/graph/write/mermaid'
import { tangledGraph, teamsGraph } from './graphs'

const FLEETS = {
  '12 folders': tangledGraph(12),
  '30 folders': tangledGraph(30),
  '60 folders': tangledGraph(60),
  '100 folders': tangledGraph(100),
  '200 folders': tangledGraph(200),
  '20 teams of 3 environments': tangledGraph(60, (folder) => `team-${folder % 20}/env-${Math.floor(folder / 20)}`),
  'teams that read only a hub': teamsGraph(20),
}
const viewAt = (graph, query = '') => viewOf(graph, parseViewState(new URLSearchParams(query)), null)

it.each(Object.entries(FLEETS))('600 stacks in %s open with labels that can be read, and go deeper', (_, graph) => {
  const view = viewAt(graph)
  const { width, height } = layOut(layoutRequest(graph, view.scene, 1280 / 570))
  expect(FONT_SIZE * Math.min(1280 / width, 570 / height)).toBeGreaterThanOrEqual(9.5)
  expect(view.scene.boxes.length).toBeGreaterThan(6)

  const drawn = view.scene.links.flatMap(({ edges }) => edges).length
  const inside = view.scene.boxes.flatMap(({ innerEdges }) => innerEdges).length
  expect(drawn + inside).toBe(graph.edges.length)
  const deepest = viewAt(graph, `depth=${view.fullDepth}`).scene
  expect(deepest.boxes.filter(({ kind }) => kind === 'stack')).toHaveLength(graph.nodes.length)
})

it.each(Object.entries(FLEETS).slice(0, -1))('600 stacks in %s give Mermaid at most 8 boxes in a row', (_, graph) => {
  const boxes = graphMermaid(graph).match(/^\s*n\d+[[(]/gm)
  expect(boxes.length).toBeGreaterThan(2)
  expect(boxes.length).toBeLessThanOrEqual(8)
})
