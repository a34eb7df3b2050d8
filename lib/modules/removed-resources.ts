import { cached } from '@/lib/common/collections'
import { modulesIn } from '@/lib/moves/declarations'
import type { Address } from '@/lib/terraform/address'
import type { OutlineResource } from '@/lib/terraform/module/outline'
import type { OutlineTree } from '@/lib/terraform/module/outline-tree'

/** A resource whose objects the newer revision would destroy, going by the code alone. */
export interface RemovedResource {
  /** Within the module, without instance keys. */
  address: string
  /** `keys`: it is still there, but has changed between `count` and `for_each`. */
  cause: 'gone' | 'keys'
  /** Neither it nor a module above it repeats, so every caller that has applied has one. */
  isUnconditional: boolean
}

const removedByPair = new WeakMap<OutlineTree, WeakMap<OutlineTree, RemovedResource[]>>()

/** The resources of one revision that the other neither declares, moves nor forgets. It needs no state. */
export function removedResources(from: OutlineTree, to: OutlineTree): RemovedResource[] {
  return cached(
    cached(removedByPair, from, () => new WeakMap()),
    to,
    () => compare(from, to),
  )
}

function compare(from: OutlineTree, to: OutlineTree): RemovedResource[] {
  const declared = resourcesIn(to)
  const modules = modulesIn(to)
  const pathOf = (module: readonly string[], address: Address): string =>
    [...module, ...address.map(({ name }) => name)].join('.')
  const moves = modules.flatMap(({ path, tree }) =>
    tree.outline.moved.flatMap((block) =>
      block.from && block.to ? [{ from: pathOf(path, block.from), to: pathOf(path, block.to) }] : [],
    ),
  )
  // What a `removed` block forgets is spared, and what lies in unread code may be.
  const spared = modules.flatMap(({ path, tree: { outline, children } }) => [
    ...outline.removed.flatMap((block) => (block.from && block.destroy === false ? [pathOf(path, block.from)] : [])),
    ...[...children].flatMap(([name, child]) => (child ? [] : [[...path, `module.${name}`].join('.')])),
    ...(outline.errors.length > 0 ? [path.join('.')] : []),
  ])
  const isWithin = (address: string, top: string): boolean => top === '' || `${address}.`.startsWith(`${top}.`)

  return [...resourcesIn(from)].flatMap(([address, { repeat, isUnconditional }]): RemovedResource[] => {
    const places = new Set([address])
    // Each block is used once, so that one which moves a module into itself comes to an end.
    const unused = new Set(moves)
    for (const place of places) {
      for (const move of unused) {
        if (!isWithin(place, move.from)) continue
        places.add(move.to + place.slice(move.from.length))
        unused.delete(move)
      }
    }
    if ([...places].some((place) => spared.some((top) => isWithin(place, top)))) return []
    const successor = [...places].map((place) => declared.get(place)).findLast(Boolean)
    if (!successor) return [{ address, cause: 'gone', isUnconditional }]
    const changesKeys = (repeat === 'for_each') !== (successor.repeat === 'for_each')
    return changesKeys && unused.size === moves.length ? [{ address, cause: 'keys', isUnconditional }] : []
  })
}

type Declared = Pick<OutlineResource, 'repeat'> & Pick<RemovedResource, 'isUnconditional'>

/** The managed resources of a module and of all that it calls, by their addresses without keys. */
export function resourcesIn(
  { outline, children }: OutlineTree,
  prefix = '',
  isUnconditional = true,
): Map<string, Declared> {
  const own = outline.resources
    .filter(({ name }) => !name.startsWith('data.'))
    .map(({ name, repeat }) => [prefix + name, { repeat, isUnconditional: isUnconditional && !repeat }] as const)
  const below = outline.calls.flatMap(({ name, repeat }) => {
    const child = children.get(name)
    return child ? [...resourcesIn(child, `${prefix}module.${name}.`, isUnconditional && !repeat)] : []
  })
  return new Map([...own, ...below])
}
