import { boxesByDepth, depthWithin, type Group, type Grouping, groupsAround, groupTree, MOST_CHILDREN } from './groups'
import { layOut } from './layout/layout'
import { type Level, levelThatFits, sceneAt } from './level'
import { indexOfNode, reachable } from './neighbours'
import { type Scene, sceneOf } from './scene'
import { layoutRequest } from './sizes'
import { subgraph } from './subgraph'
import type { Graph, GraphEdge, WhatIf } from './types'
import type { ViewState } from './view-state'
import { UNKNOWN_RELEASE } from './words'

/** What the graph page draws for one state of its URL. */
export interface View {
  /** The part of the fleet that the focus and the filters leave. */
  graph: Graph
  /** The same before the legend's filters, which is what the legend counts. */
  unfiltered: Graph
  grouping: Grouping
  root: Group
  depth: number
  /** The depth at which every group is open. */
  fullDepth: number
  scene: Scene
}

/** More boxes than this never fit a laptop's screen. */
const MOST_BOXES = MOST_CHILDREN
const MOST_UNGROUPED = 90

/** The room for the picture in a window of 1280 by 800, and the least scale at which its labels can be read. */
const SCREEN = { width: 1280, height: 570 }
const READABLE_SCALE = 0.8
/** Seeing every stack at once is worth smaller labels. */
const LEAST_UNGROUPED_SCALE = 0.62

type Opening = Level & { grouping: Grouping }

/** The grouping and the level at which the graph opens. It takes a few layouts to find, and holds whatever is selected later. */
export function openingOf(fleet: Graph, state: ViewState): Opening {
  const { graph } = chosenPart(fleet, { ...state, stack: null }, null)
  const scaleOf = (scene: Scene): number => {
    const { width, height } = layOut(layoutRequest(graph, scene, SCREEN.width / SCREEN.height))
    return Math.min(SCREEN.width / width, SCREEN.height / height)
  }
  const whole: Level = { mostChildren: MOST_CHILDREN, depth: 0 }
  const isSmall =
    graph.nodes.length <= MOST_UNGROUPED && scaleOf(sceneAt(graph, 'none', whole)) >= LEAST_UNGROUPED_SCALE
  const grouping = state.group ?? (isSmall ? 'none' : 'folder')
  if (grouping === 'folder' && !isSmall)
    return { grouping, ...levelThatFits(graph, grouping, MOST_BOXES, (scene) => scaleOf(scene) >= READABLE_SCALE) }
  const root = groupTree(graph, grouping)
  const startsClosed = graph.nodes.length > MOST_BOXES && root.groups.length > 1
  return { grouping, ...whole, depth: startsClosed ? 0 : depthWithin(root, MOST_BOXES) }
}

export function viewOf(fleet: Graph, state: ViewState, whatIf: WhatIf | null, opening = openingOf(fleet, state)): View {
  const { grouping } = opening
  const { graph, unfiltered } = chosenPart(fleet, state, whatIf)
  const root = groupTree(graph, grouping, opening.mostChildren)
  const fullDepth = boxesByDepth(root).length - 1
  const depth = Math.min(fullDepth, state.depth ?? opening.depth)
  const open = new Set([...state.open, ...keysAround({ graph, root }, state.stack)])
  const scene = sceneOf(
    graph,
    root,
    ({ key }, level) => !state.closed.includes(key) && (level < depth || open.has(key)),
  )
  return { graph, unfiltered, grouping, root, depth, fullDepth, scene: { ...scene, inOrder: grouping === 'wave' } }
}

/** The selected stack always shows, and so do the stacks that `whatIf` names. */
function chosenPart(fleet: Graph, state: ViewState, whatIf: WhatIf | null): Pick<View, 'graph' | 'unfiltered'> {
  const pinned = new Set([state.stack, ...(whatIf?.impacts.map(({ id }) => id) ?? [])])
  const keeping = (graph: Graph, isWanted: (index: number) => boolean): Graph =>
    subgraph(graph, new Set(graph.nodes.flatMap(({ id }, index) => (isWanted(index) || pinned.has(id) ? [index] : []))))

  const focus = indexOfNode(fleet, state.focus)
  const lineage = focus === null ? null : reachable(fleet, focus, state.reach, state.steps ?? Infinity)
  const unfiltered = lineage ? keeping(fleet, (index) => lineage.has(index)) : fleet
  const allows = (chosen: string[], value: string): boolean => chosen.length === 0 || chosen.includes(value)
  const filtered = keeping(unfiltered, (index) => {
    const node = unfiltered.nodes[index]
    return allows(state.version, node?.release ?? UNKNOWN_RELEASE) && allows(state.verdict, node?.verdict ?? '')
  })

  // Reads that work run between all waves in both directions, and would bury the few that decide their order.
  const drawn = state.group === 'wave' ? { ...filtered, edges: filtered.edges.filter(ordersWaves) } : filtered
  return { graph: whatIf ? withUpgrade(drawn, state.stack, whatIf) : drawn, unfiltered }
}

function ordersWaves({ health, fixedIn }: GraphEdge): boolean {
  return health !== 'ok' || fixedIn !== null
}

/** The keys of the groups that must be open for a stack to show, outermost first. */
export function keysAround({ graph, root }: Pick<View, 'graph' | 'root'>, id: string | null): string[] {
  const index = indexOfNode(graph, id)
  return index === null ? [] : groupsAround(root, index).map(({ key }) => key)
}

/** The graph with one stack upgraded, and the reads that the upgrade would break shown as broken. */
function withUpgrade(graph: Graph, id: string | null, { to, impacts }: WhatIf): Graph {
  const moved = indexOfNode(graph, id)
  const outcomes = new Map(impacts.map((impact) => [indexOfNode(graph, impact.id), impact.outcome]))
  const edgeAfter = (edge: GraphEdge): GraphEdge => {
    const isOwnRead = edge.consumer === moved
    if (!isOwnRead && edge.producer !== moved) return edge
    const outcome = outcomes.get(isOwnRead ? edge.producer : edge.consumer)
    if (edge.health === 'ok' && edge.kind === 'dependency') return edge
    if (outcome && isOwnRead === (outcome === 'unreadable'))
      return { ...edge, health: outcome === 'may-break' ? 'unknown' : 'broken' }
    // The read works afterwards: either only the other stack's upgrade would break it, or this upgrade fixes it.
    return outcome || edge.health === 'unknown' ? edge : { ...edge, health: 'ok' }
  }
  return {
    ...graph,
    nodes: graph.nodes.map((node, index) => (index === moved ? { ...node, release: to } : node)),
    edges: graph.edges.map(edgeAfter),
  }
}

/** Indexes of the nodes whose name or source holds every word. Matches in the name come first, the shortest first. */
export function findNodes({ nodes }: Graph, query: string): number[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean)
  if (words.length === 0) return []
  const holdsAll = (text: string): boolean => words.every((word) => text.toLowerCase().includes(word))
  return nodes
    .flatMap(({ name, source }, index) =>
      holdsAll(`${source}/${name}`) ? [{ index, inName: holdsAll(name), length: name.length }] : [],
    )
    .sort((a, b) => Number(b.inName) - Number(a.inName) || a.length - b.length)
    .map(({ index }) => index)
}
