import { depthWithin, FEWEST_BOXES, type Grouping, groupTree, MOST_CHILDREN } from './groups'
import { type Scene, sceneOf } from './scene'
import type { Graph } from './types'

/** How far a graph's groups are open, and how many things one may hold before it is split into ranges. */
export interface Level {
  mostChildren: number
  depth: number
}

const CHILD_LIMITS = [MOST_CHILDREN, 40, 16, 7]

export function sceneAt(graph: Graph, grouping: Grouping, { mostChildren, depth }: Level): Scene {
  return sceneOf(graph, groupTree(graph, grouping, mostChildren), (_, level) => level < depth)
}

/** The most detailed level of about `mostBoxes` boxes or fewer that `fits`. If none does, the coarsest that was tried. */
export function levelThatFits(
  graph: Graph,
  grouping: Grouping,
  mostBoxes: number,
  fits: (scene: Scene) => boolean,
): Level {
  let level: Level = { mostChildren: MOST_CHILDREN, depth: 0 }
  for (const mostChildren of CHILD_LIMITS) {
    const root = groupTree(graph, grouping, mostChildren)
    const deepest = depthWithin(root, mostBoxes)
    for (let depth = deepest; depth >= 0; depth--) {
      const scene = sceneOf(graph, root, (_, at) => at < depth)
      const isSparse = scene.boxes.filter(({ kind }) => kind !== 'frame').length < FEWEST_BOXES
      // Splitting a crowd into ranges shows more than closing it does.
      if (isSparse && depth < deepest && mostChildren !== CHILD_LIMITS.at(-1)) break
      level = { mostChildren, depth }
      if (fits(scene)) return level
    }
  }
  return level
}
