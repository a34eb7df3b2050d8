import { groupBy, uniqueBy } from '@/lib/common/collections'
import { type Address, formatAddress, type InstanceKey, isModuleStep, parseAddress } from '@/lib/terraform/address'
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

  const modules = renamedModules(lost, created, surviving, declarations)
  const ofModules = new Set(modules.flatMap(({ resources }) => resources))
  const pairs: [Resource, Resource][] = []
  for (const propertyOf of SHARED_PROPERTIES) {
    const taken = new Set([...ofModules, ...pairs.flat()])
    const remaining = (resources: Resource[]): Resource[] => resources.filter((resource) => !taken.has(resource))
    for (const pair of onlyMatches(remaining(lost), remaining(created), propertyOf)) pairs.push(pair)
  }
  const suggestions = [
    ...modules.map(({ from, to }) => moveBetween(from, to)),
    ...pairs.flatMap(([from, to]) => blockFor(from, to) ?? []),
  ]
  return uniqueBy(suggestions, ({ module, block }) => `${module} ${block}`)
}

/** A module call that is gone, and the one new call beside it that declares all of its objects. */
function renamedModules(
  lost: Resource[],
  created: Resource[],
  surviving: Resource[],
  declarations: Declarations,
): { from: Address; to: Address; resources: Resource[] }[] {
  const callAt = (address: Address, depth: number): Address => withKey(address.slice(0, depth + 1), null)
  const callsOf = ({ address }: Resource): string[] =>
    address.slice(0, -1).map((_, depth) => formatAddress(callAt(address, depth)))
  const goneCallOf = ({ address }: Resource): Address | null => {
    const depth = address.slice(0, -1).findIndex((_, index) => !declarations.blockAt(callAt(address, index)))
    return depth < 0 ? null : callAt(address, depth)
  }
  const inUse = new Set(surviving.flatMap(callsOf))
  const byAddress = new Map(created.map((resource) => [formatAddress(resource.address), resource]))
  const renames = [...groupBy(lost, (resource) => formatAddress(goneCallOf(resource) ?? [])).values()].flatMap(
    (group) => {
      const from = group[0] && goneCallOf(group[0])
      if (!from) return []
      const depth = from.length - 1
      const siblings = created.flatMap(({ address }) => (isModuleStep(address[depth]) ? [callAt(address, depth)] : []))
      const fitting = uniqueBy(siblings, formatAddress).flatMap((to) => {
        const twins = group.flatMap(({ address, keys }) => {
          const moved = address.map((step, index) =>
            index === depth ? { ...step, name: to[depth]?.name ?? '' } : step,
          )
          const twin = byAddress.get(formatAddress(moved))
          return twin && (!twin.keys || keys?.every((key) => twin.keys?.includes(key))) ? twin : []
        })
        const isBeside = formatAddress(to.slice(0, -1)) === formatAddress(from.slice(0, -1))
        return isBeside && twins.length === group.length && !inUse.has(formatAddress(to))
          ? { from, to, resources: [...group, ...twins] }
          : []
      })
      return fitting.length === 1 ? fitting : []
    },
  )
  return [...groupBy(renames, ({ to }) => formatAddress(to)).values()].flatMap((rivals) =>
    rivals.length === 1 ? rivals : [],
  )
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
  return moveBetween(source, target)
}

/** The block goes into the deepest module that holds both. */
function moveBetween(source: Address, target: Address): SuggestedMove {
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
