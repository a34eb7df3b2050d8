import { depthWithin, groupTree } from '../groups'
import { type Scene, sceneOf } from '../scene'
import type { Graph } from '../types'

/** Every stack if there are at most `mostBoxes`; else folders, opened as far as that many boxes allow. */
export function overviewOf(graph: Graph, mostBoxes: number): Scene {
  const root = groupTree(graph, graph.nodes.length > mostBoxes ? 'folder' : 'none')
  const openLevels = depthWithin(root, mostBoxes)
  return sceneOf(graph, root, (_, depth) => depth < openLevels)
}
