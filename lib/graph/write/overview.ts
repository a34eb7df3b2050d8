import { levelThatFits, sceneAt } from '../level'
import type { Scene } from '../scene'
import type { Graph } from '../types'

/** Every stack if there are at most `mostBoxes`; else folders, opened as far as that many boxes and `fits` allow. */
export function overviewOf(graph: Graph, mostBoxes: number, fits = (_: Scene): boolean => true): Scene {
  if (graph.nodes.length <= mostBoxes) return sceneAt(graph, 'none', { mostChildren: Infinity, depth: 0 })
  return sceneAt(graph, 'folder', levelThatFits(graph, 'folder', mostBoxes, fits))
}
