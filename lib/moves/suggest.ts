import { groupBy, uniqueBy } from '@/lib/common/collections'
import { type Address, formatAddress, type InstanceKey, parseAddress } from '@/lib/terraform/address'
import { Declarations, modulesIn } from './declarations'
import type { InstanceResult, ReplayInput } from './types'
import { typeOf } from './validate'

export interface SuggestedMove {
  /** The module to put the block in; '' for the root. */
  module: string
  /** Both are relative to that module. */
  from: string
  to: string
  block: string
}

interface Resource {
  /** Its last step has no key. */
  address: Address
  keys: InstanceKey[] | null
}

/** What a renamed resource has in common with its old self, the surest first. */
const SHARED_PROPERTIES: ((resource: Resource) => unknown)[] = [
  ({ address }) => address.at(-1)?.name,
  ({ address }) => `${formatAddress(address.slice(0, -1))} ${typeOf(address.at(-1))}`,
  ({ address }) => typeOf(address.at(-1)),
]

/** `moved` blocks for what looks like a rename: one resource destroyed and one of its type created, and no other. */
export function suggestMoves(
  instances: InstanceResult[],
  { code, expansions }: Pick<ReplayInput, 'code' | 'expansions'>,
): SuggestedMove[] {
  const lost = resourcesOf(instances.filter(({ outcome }) => outcome === 'destroyed'))
  if (lost.length === 0) return []
  const declarations = new Declarations(code, expansions)
  const surviving = resourcesOf(instances.filter(({ outcome }) => outcome !== 'destroyed'))
  const occupied = new Set(surviving.map(({ address }) => formatAddress(address)))
  const created = modulesIn(code)
    .flatMap(({ path, tree }) =>
      declarations.instancesOf(path).flatMap((module) =>
        tree.outline.resources.map((block): Resource => {
          const address = [...module, { name: block.name, key: null }]
          return { address, keys: declarations.keysOf(formatAddress(address), block) }
        }),
      ),
    )
    .filter(({ address, keys }) => keys?.length !== 0 && !occupied.has(formatAddress(address)))

  const pairs: [Resource, Resource][] = []
  for (const propertyOf of SHARED_PROPERTIES) {
    const taken = new Set(pairs.flat())
    const remaining = (resources: Resource[]): Resource[] => resources.filter((resource) => !taken.has(resource))
    for (const pair of onlyMatches(remaining(lost), remaining(created), propertyOf)) pairs.push(pair)
  }
  const suggestions = pairs.flatMap(([from, to]) => blockFor(from, to) ?? [])
  return uniqueBy(suggestions, ({ module, block }) => `${module} ${block}`)
}

/** The pairs that share a property with each other and with nothing else. */
function onlyMatches(
  lost: Resource[],
  created: Resource[],
  propertyOf: (resource: Resource) => unknown,
): [Resource, Resource][] {
  const candidates = groupBy(created, propertyOf)
  return [...groupBy(lost, propertyOf)].flatMap(([property, [from, ...rivals]]) => {
    const [to, ...others] = candidates.get(property) ?? []
    return from && to && rivals.length + others.length === 0 ? [[from, to]] : []
  })
}

function resourcesOf(instances: InstanceResult[]): Resource[] {
  const addresses = instances.map(({ finalAddress }) => parseAddress(finalAddress) ?? [])
  return [...groupBy(addresses, (address) => formatAddress(withKey(address, null))).values()].map((group) => ({
    address: withKey(group[0] ?? [], null),
    keys: group.map((address) => address.at(-1)?.key ?? null),
  }))
}

function withKey(address: Address, key: InstanceKey): Address {
  return address.map((step, index) => (index === address.length - 1 ? { ...step, key } : step))
}

function blockFor(from: Resource, to: Resource): SuggestedMove | null {
  const newKeys = new Set(to.keys)
  const keepsKeys = from.keys?.every((key) => newKeys.has(key))
  if (!keepsKeys && (from.keys?.length !== 1 || to.keys?.length !== 1)) return null
  const source = keepsKeys ? from.address : withKey(from.address, from.keys?.[0] ?? null)
  const target = keepsKeys ? to.address : withKey(to.address, to.keys?.[0] ?? null)
  const last = Math.min(source.length, target.length) - 1
  const shared = source.findIndex(
    (step, index) => index === last || step.name !== target[index]?.name || step.key !== target[index].key,
  )
  const ends = { from: formatAddress(source.slice(shared)), to: formatAddress(target.slice(shared)) }
  return {
    module: source
      .slice(0, shared)
      .map(({ name }) => name)
      .join('.'),
    ...ends,
    block: `moved {\n  from = ${ends.from}\n  to   = ${ends.to}\n}`,
  }
}
