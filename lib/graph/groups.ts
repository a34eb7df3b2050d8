import { chunks, compareText, groupBy, required } from '@/lib/common/collections'
import type { Graph, GraphNode } from './types'

export const GROUPINGS = ['none', 'folder', 'repo', 'wave'] as const
export type Grouping = (typeof GROUPINGS)[number]

export interface Group {
  /** Its path from the top. It stays the same from scan to scan, so a URL can hold it. */
  key: string
  label: string
  /** The folder that all of its stacks are in, which their labels need not repeat; '' if there is none. */
  folder: string
  groups: Group[]
  /** Indexes of the nodes that lie directly in it. */
  stacks: number[]
  /** Indexes of the nodes at any depth. */
  members: number[]
}

/** No group holds more things than this directly, so opening one never floods the view. */
export const MOST_CHILDREN = 120
/** A view with fewer boxes than this shows too little, so groups are opened even past the limit. */
export const FEWEST_BOXES = 6

/** The root, which is never drawn. */
export function groupTree(graph: Graph, grouping: Grouping, mostChildren = MOST_CHILDREN): Group {
  const members = graph.nodes.map((_, index) => index)
  const root: Group = { key: '', label: '', folder: '', groups: [], stacks: [], members }
  const nodeAt = (index: number): GraphNode => required(graph.nodes[index])
  if (grouping === 'none') return { ...root, stacks: members.toSorted((a, b) => compareSources(nodeAt(a), nodeAt(b))) }
  const tops = groupBy(members, (index) => (grouping === 'wave' ? waveLabel(nodeAt(index)) : nodeAt(index).source))
  const groups = [...tops]
    .sort(([a], [b]) => compareLabels(a, b))
    .map(([label, held]): Group => {
      const top = { ...root, key: label, label, members: held }
      if (grouping !== 'folder' && held.length <= MOST_CHILDREN) return { ...top, stacks: held }
      return { ...top, ...divide(top, nodeAt, mostChildren) }
    })
  return { ...root, ...inRanges({ ...root, groups }, nodeAt, mostChildren) }
}

/** Even with no frames, the stacks of one repo are best kept together. Partners come last. */
function compareSources(a: GraphNode, b: GraphNode): number {
  return Number(a.verdict === null) - Number(b.verdict === null) || compareText(a.source, b.source)
}

/** These sort in the order in which the stacks reach the target. */
function waveLabel({ steps, verdict }: GraphNode): string {
  const last = steps.at(-1)
  if (last) return `Last step in wave ${last.wave}`
  return verdict === 'done' ? 'Done' : 'Not in the plan'
}

/** Numbers by value, so that wave 10 follows wave 9, and otherwise free of the machine's locale. */
function compareLabels(a: string, b: string): number {
  const padded = (label: string): string => label.replace(/\d+/g, (digits) => digits.padStart(8, '0'))
  return compareText(padded(a), padded(b))
}

type Children = Pick<Group, 'groups' | 'stacks'>
type NodeAt = (index: number) => GraphNode

/** By the next folder down. A folder that holds one thing is not worth a box: that thing takes its place. */
function divide(parent: Group, nodeAt: NodeAt, mostChildren: number): Children {
  const start = parent.folder ? parent.folder.length + 1 : 0
  const byFolder = groupBy(parent.members, (index) => nodeAt(index).folder.slice(start).split('/', 1)[0] ?? '')
  const groups: Group[] = []
  const stacks: number[] = []
  for (const [label, members] of byFolder) {
    if (label === '' || members.length === 1) {
      for (const member of members) stacks.push(member)
      continue
    }
    const folder = parent.folder ? `${parent.folder}/${label}` : label
    const empty: Group = { key: `${parent.key}/${label}`, label, folder, groups: [], stacks: [], members }
    const group = { ...empty, ...divide(empty, nodeAt, mostChildren) }
    const [only] = group.groups
    groups.push(only?.members.length === members.length ? { ...only, label: `${label}/${only.label}` } : group)
  }
  groups.sort((a, b) => compareLabels(a.label, b.label))
  return inRanges({ ...parent, groups, stacks: stacks.sort((a, b) => a - b) }, nodeAt, mostChildren)
}

/** Splits a crowd of siblings into alphabetical ranges, as an index does. */
function inRanges({ key, folder, groups, stacks }: Group, nodeAt: NodeAt, mostChildren: number): Children {
  const children = [
    ...groups.map((group) => ({ label: group.label, group, members: group.members })),
    ...stacks.map((index) => ({ label: labelIn(folder, nodeAt(index)), group: null, members: [index] })),
  ]
  if (children.length <= mostChildren) return { groups, stacks }
  children.sort((a, b) => compareLabels(a.label, b.label))
  const count = Math.min(mostChildren, MOST_CHILDREN / 2, Math.ceil(Math.sqrt(children.length)))
  const ranges = chunks(children, Math.ceil(children.length / count)).map((range): Group => {
    const label = `${range[0]?.label} … ${range.at(-1)?.label}`
    const group: Group = {
      key: `${key}/${label}`,
      label,
      folder,
      groups: range.flatMap((child) => child.group ?? []),
      stacks: range.flatMap((child) => (child.group ? [] : child.members)),
      members: range.flatMap(({ members }) => members),
    }
    return { ...group, ...inRanges(group, nodeAt, mostChildren) }
  })
  return { groups: ranges, stacks: [] }
}

/** A stack's name without the folder that the frame around it shows. */
export function labelIn(folder: string, { name }: GraphNode): string {
  const at = folder ? name.indexOf(`${folder}/`) : -1
  return at < 0 ? name : name.slice(at + folder.length + 1)
}

/** How many boxes show with no level of groups open, with one, and so on until every stack shows. */
export function boxesByDepth(root: Group): number[] {
  const counts: number[] = []
  let stacks = 0
  for (let level = [root]; level.length > 0;) {
    stacks += level.reduce((sum, group) => sum + group.stacks.length, 0)
    level = level.flatMap(({ groups }) => groups)
    counts.push(stacks + level.length)
  }
  return counts
}

/** How many levels of groups can be open while about `mostBoxes` boxes show. */
export function depthWithin(root: Group, mostBoxes: number): number {
  const counts = boxesByDepth(root)
  const tooDeep = counts.slice(1).findIndex((count, depth) => {
    const isSparse = required(counts[depth]) < FEWEST_BOXES
    return count > (isSparse ? Math.max(mostBoxes, MOST_CHILDREN) * 1.5 : mostBoxes)
  })
  return tooDeep < 0 ? counts.length - 1 : tooDeep
}

/** The groups around a node, outermost first. */
export function groupsAround(root: Group, node: number): Group[] {
  const group = root.groups.find(({ members }) => members.includes(node))
  return group ? [group, ...groupsAround(group, node)] : []
}
