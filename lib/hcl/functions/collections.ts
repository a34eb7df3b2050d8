import { append, chunks, compareText, uniqueBy } from '@/lib/common/collections'
import { opaque } from '../operators'
import type { HclFunction, Scope } from '../scope'
import { HclObject, HclSet, identityOf, itemsOf, textOf, unified, Unknown, type Value } from '../values'
import {
  boolean,
  type FunctionTable,
  graphemes,
  integer,
  list,
  number,
  object,
  reject,
  shallow,
  strict,
  text,
} from './arguments'

const MAX_RANGE = 1024

function length([value]: Value[]): Value {
  if (typeof value === 'string') return graphemes(value).length
  return value instanceof HclObject ? value.size : list(value).length
}

function lookup([map, key, fallback]: Value[]): Value {
  if (map instanceof Unknown) return opaque(map)
  if (key instanceof Unknown) return opaque(key)
  const found = object(map).get(text(key))
  if (found !== undefined) return found
  return fallback === undefined ? reject('the map has no such key') : fallback
}

/** An unknown map may override any earlier key, but not the keys of the maps after it. */
function merge(maps: Value[], scope: Scope): Value {
  let entries: [string, () => Value][] = []
  let missing: Unknown | null = null
  for (const map of maps) {
    if (map instanceof Unknown && map.isError) return map
    if (map === null) continue
    const unknown = map instanceof Unknown ? opaque(map) : object(map).missing
    if (unknown) [entries, missing] = [[], unknown]
    if (!(map instanceof HclObject)) continue
    scope.budget.spend(map.size)
    for (const key of map.keys()) entries.push([key, () => map.get(key) ?? null])
  }
  return missing && entries.length === 0 ? missing : new HclObject(entries, missing)
}

function flatten([value = null]: Value[], scope: Scope): Value {
  scope.budget.findUnknown(value)
  const flat = (item: Value): Value[] => itemsOf(item)?.flatMap(flat) ?? [item]
  const items = list(value).flatMap(flat)
  const unknown = items.find((item) => item instanceof Unknown)
  return unknown ? opaque(unknown) : items
}

function element([value, index]: Value[]): Value {
  const items = list(value)
  return items.length === 0 ? reject('the list is empty') : (items.at(integer(index) % items.length) ?? null)
}

function range(args: Value[]): Value {
  const numbers = args.map(number)
  const [start = 0, limit = 0, step = start <= limit ? 1 : -1] = numbers.length === 1 ? [0, ...numbers] : numbers
  const count = Math.max(0, Math.ceil((limit - start) / step))
  if (numbers.length === 0 || numbers.length > 3) reject('wrong number of arguments')
  if ((limit - start) * step < 0) reject('the step leads away from the limit')
  if (step === 0 || !(count <= MAX_RANGE)) reject(`more than ${MAX_RANGE} values`)
  return Array.from({ length: count }, (_, index) => start + index * step)
}

function chunkList([value, size]: Value[]): Value {
  const items = unified(list(value))
  if (integer(size) < 0) reject('the size is negative')
  return items.length === 0 ? [] : chunks(items, integer(size) || items.length)
}

function slice([value, from, to]: Value[]): Value {
  const [items, start, end] = [list(value), integer(from), integer(to)]
  return start < 0 || start > end || end > items.length ? reject('an index is out of range') : items.slice(start, end)
}

function setProduct(args: Value[], scope: Scope): Value {
  let rows: Value[][] = [[]]
  for (const items of args.map(list)) {
    scope.budget.spend(rows.length * items.length * args.length)
    rows = rows.flatMap((row) => items.map((item) => [...row, item]))
  }
  return args.every(Array.isArray) ? rows : new HclSet(rows)
}

function transpose([map]: Value[]): Value {
  const transposed = new Map<string, Value[]>()
  for (const [key, items] of object(map).pairs()) for (const item of list(items)) append(transposed, text(item), key)
  return new HclObject(transposed)
}

function zipMap([keys, values]: Value[]): Value {
  const unknown = list(keys).find((key) => key instanceof Unknown)
  if (unknown) return opaque(unknown)
  if (list(keys).length !== list(values).length) reject('the lists differ in length')
  return new HclObject(list(keys).map((key, index) => [text(key), list(values)[index] ?? null]))
}

function memberTest(collection: Value | undefined): (item: Value) => boolean {
  const identities = new Set(list(collection).map(identityOf))
  return (item) => identities.has(identityOf(item))
}

function filterSet(keep: (found: boolean[]) => boolean): HclFunction {
  return strict((sets) => {
    const hasText = sets.some((set) => list(set).some((item) => typeof item === 'string'))
    const [first, ...others] = sets.map((set) => list(set).map((item) => (hasText ? (textOf(item) ?? item) : item)))
    const tests = others.map(memberTest)
    return new HclSet(list(first).filter((item) => keep(tests.map((test) => test(item)))))
  })
}

function indexOf([items, wanted = null]: Value[]): Value {
  const position = list(items).map(identityOf).indexOf(identityOf(wanted))
  return position < 0 ? reject('the item is not in the list') : position
}

function matchKeys([values, keys, wanted]: Value[]): Value {
  if (list(values).length !== list(keys).length) reject('the lists differ in length')
  const isWanted = memberTest(wanted)
  return list(values).filter((_, index) => isWanted(list(keys)[index] ?? null))
}

export const COLLECTION_FUNCTIONS: FunctionTable = {
  alltrue: strict(([items]) => list(items).every((item) => item !== null && boolean(item))),
  anytrue: strict(([items]) => list(items).some((item) => item !== null && boolean(item))),
  chunklist: shallow(chunkList),
  coalescelist: shallow((lists) => lists.map(list).find((items) => items.length > 0) ?? reject('every list is empty')),
  compact: strict(([items]) =>
    list(items)
      .filter((item) => item !== null && item !== '')
      .map(text),
  ),
  concat: shallow((lists) => lists.flatMap(list)),
  contains: strict(([items, wanted = null]) => memberTest(items)(wanted)),
  distinct: strict(([items]) => uniqueBy(unified(list(items)), identityOf)),
  element: shallow(element),
  flatten: shallow(flatten),
  index: strict(indexOf),
  keys: shallow(([map]) => object(map).keys()),
  length: shallow(length),
  list: shallow((items) => items),
  lookup: { needs: 'nothing', run: lookup },
  map: shallow((args) => new HclObject(chunks(args, 2).map(([key, value = null]) => [text(key), value]))),
  matchkeys: strict(matchKeys),
  merge: { needs: 'nothing', run: merge },
  one: shallow(([items]) => (list(items).length > 1 ? reject('more than one element') : (list(items)[0] ?? null))),
  range: shallow(range),
  reverse: shallow(([items]) => list(items).toReversed()),
  setintersection: filterSet((found) => found.every(Boolean)),
  setproduct: strict(setProduct),
  setsubtract: filterSet((found) => !found.some(Boolean)),
  setunion: strict((sets) => new HclSet(sets.flatMap(list))),
  slice: shallow(slice),
  sort: strict(([items]) => list(items).map(text).sort(compareText)),
  transpose: strict(transpose),
  values: shallow(([map]) =>
    object(map)
      .pairs()
      .map(([, value]) => value),
  ),
  zipmap: shallow(zipMap),
}
