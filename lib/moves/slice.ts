import { append, cached } from '@/lib/common/collections'
import { joinAddress } from '@/lib/terraform/address'
import type { MovedBlock, Outline, RemovedBlock } from '@/lib/terraform/module/outline'
import type { OutlineTree } from '@/lib/terraform/module/outline-tree'
import type { Expansions } from '@/lib/terraform/module/survey'
import type { StateResource } from '@/lib/terraform/state/summary'
import { blockNamed, childAt } from './declarations'
import type { ReplayInput } from './types'

export type Slice = Omit<ReplayInput, 'using'>

/** The blocks of one module that its `moved` blocks connect, with the statements about them. */
interface Group {
  names: string[]
  moved: MovedBlock[]
  removed: RemovedBlock[]
}

const INSTANCE_KEY = /\[(\d+|"(\\.|[^"\\])*")\]/g

const groupsByOutline = new WeakMap<Outline, Map<string, Group>>()
const resourceIndexes = new WeakMap<readonly StateResource[], Map<string, StateResource[]>>()
const expansionIndexes = new WeakMap<Expansions, Map<string, [string, Expansions[string]][]>>()

/**
 * The part of a stack that a change behind one module call can reach: the call, and whatever `moved` blocks connect to
 * it. Statements about other addresses neither wait for these nor touch their objects, so the part replays as it would
 * in the whole, and a stack with thousands of calls is not replayed once for each.
 */
export function sliceAt({ code, resources, expansions }: Slice, path: readonly string[]): Slice {
  if (path.length === 0) return { code, resources, expansions }
  const { tree, tops, ancestors } = cut(code, path, '')
  const resourcesUnder = cached(resourceIndexes, resources, () =>
    indexByPath(resources, ({ module, name }) => joinAddress(module, name)),
  )
  const expansionsUnder = cached(expansionIndexes, expansions, () =>
    indexByPath(Object.entries(expansions), ([address]) => address),
  )
  const expansionPaths = [...ancestors, ...tops.flatMap((top) => [top, `${top}.`])]
  return {
    code: tree,
    resources: tops.flatMap((top) => resourcesUnder.get(top) ?? resourcesUnder.get(`${top}.`) ?? []),
    expansions: Object.fromEntries(expansionPaths.flatMap((key) => expansionsUnder.get(key) ?? [])),
  }
}

/** `module.a["x"].aws_vpc.b[0]` gives `module.a.aws_vpc.b`. */
export function withoutKeys(address: string): string {
  return address.replace(INSTANCE_KEY, '')
}

/** Each item under its own path, and under that of every module above it followed by a dot. */
function indexByPath<Item>(items: readonly Item[], addressOf: (item: Item) => string): Map<string, Item[]> {
  const index = new Map<string, Item[]>()
  for (const item of items) {
    const path = withoutKeys(addressOf(item))
    append(index, path, item)
    for (const step of path.matchAll(/module\.[^.]+\./gy))
      append(index, path.slice(0, step.index + step[0].length), item)
  }
  return index
}

/** `tops` are the paths that are kept with all below them, and `ancestors` the calls that lead there. */
function cut(
  tree: OutlineTree,
  [call = '', ...rest]: readonly string[],
  parent: string,
): { tree: OutlineTree; tops: string[]; ancestors: string[] } {
  const step = `module.${call}`
  const { names, moved, removed } = groupsOf(tree.outline).get(step) ?? { names: [step], moved: [], removed: [] }
  const blocks = names.flatMap((name) => blockNamed(tree, name) ?? [])
  const calls = blocks.filter((block) => 'link' in block)
  const resources = blocks.filter((block) => !('link' in block))
  const outline = { ...tree.outline, calls, resources, moved, removed, features: [] }
  const child = childAt(tree, step)
  if (!child || rest.length === 0 || moved.length + removed.length > 0) {
    const children = new Map(calls.map(({ name }) => [name, tree.children.get(name) ?? null]))
    return { tree: { outline, children }, tops: names.map((name) => joinAddress(parent, name)), ancestors: [] }
  }
  const below = cut(child, rest, joinAddress(parent, step))
  return {
    tree: { outline, children: new Map([[call, below.tree]]) },
    tops: below.tops,
    ancestors: [joinAddress(parent, step), ...below.ancestors],
  }
}

function groupsOf(outline: Outline): Map<string, Group> {
  return cached(groupsByOutline, outline, () => {
    const neighbours = new Map<string, string[]>()
    for (const { from, to } of outline.moved) {
      if (!from?.[0] || !to?.[0]) continue
      append(neighbours, from[0].name, to[0].name)
      append(neighbours, to[0].name, from[0].name)
    }
    const groups = new Map<string, Group>()
    const groupOf = (start: string): Group =>
      cached(groups, start, () => {
        const names = new Set([start])
        for (const name of names) for (const neighbour of neighbours.get(name) ?? []) names.add(neighbour)
        const group: Group = { names: [...names], moved: [], removed: [] }
        for (const name of names) groups.set(name, group)
        return group
      })
    for (const block of outline.moved) if (block.from?.[0]) groupOf(block.from[0].name).moved.push(block)
    for (const block of outline.removed) if (block.from?.[0]) groupOf(block.from[0].name).removed.push(block)
    return groups
  })
}
