export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>()
  for (const item of items) append(groups, keyOf(item), item)
  return groups
}

export function append<Key, Item>(groups: Map<Key, Item[]>, key: Key, item: Item): void {
  const group = groups.get(key)
  if (group) group.push(item)
  else groups.set(key, [item])
}

interface Cache<Key, Value> {
  get(key: Key): Value | undefined
  set(key: Key, value: Value): unknown
}

/** Returns the cached value, computing it first if need be. `undefined` is never cached. */
export function cached<Key, Value>(cache: Cache<Key, Value>, key: Key, compute: () => NoInfer<Value>): Value {
  let value = cache.get(key)
  if (value === undefined) {
    value = compute()
    cache.set(key, value)
  }
  return value
}

export function unique<Item>(items: Iterable<Item>): Item[] {
  return [...new Set(items)]
}

/** Keeps the first item for each key. */
export function uniqueBy<Item>(items: Iterable<Item>, keyOf: (item: Item) => string): Item[] {
  const firsts = new Map<string, Item>()
  for (const item of items) cached(firsts, keyOf(item), () => item)
  return [...firsts.values()]
}

export function chunks<Item>(items: readonly Item[], size: number): Item[][] {
  const count = Math.ceil(items.length / size)
  return Array.from({ length: count }, (_, index) => items.slice(index * size, (index + 1) * size))
}

/** Orders by code unit, so that results do not depend on the machine's locale. */
export function compareText(a: string, b: string): number {
  if (a === b) return 0
  return a < b ? -1 : 1
}

/** For lookups that the surrounding logic guarantees. A miss is a bug in tfleet, never bad input. */
export function required<Value>(value: Value | null | undefined, what = 'a value'): Value {
  if (value === undefined || value === null) throw new Error(`Internal error: expected ${what}`)
  return value
}
