import { cached, required } from '@/lib/common/collections'
import { type Address, formatAddress, type InstanceKey, isModuleStep } from '@/lib/terraform/address'
import type { StateResource } from '@/lib/terraform/state/summary'
import { type ObjectId, type PlacedObject, WorkingState } from './state'
import type { Statement } from './statements'

const OTHER_KEY = '\0'
const OTHER_RESOURCE = '_._'

/** A state with its statements run in the right order. */
export interface CorrectRun {
  resources: readonly StateResource[]
  order: Statement[]
  /** Where the run left each object. */
  objects: PlacedObject[]
  carriesNested: boolean
}

export interface Condensed {
  resources: readonly StateResource[]
  /** The object of the condensed state that stands for a real one. */
  standInFor(id: ObjectId): ObjectId
}

/**
 * Statements cannot tell apart the keys and resources that none of them names, so one representative object serves for
 * all of those. That makes it cheap to replay many orders. Where merging them changes the right result, as it can when
 * destinations are occupied, the state is left as it is.
 */
export function condense({ resources, order, objects, carriesNested }: CorrectRun): Condensed {
  const steps = order.flatMap(({ from, to }) => [...from, ...to])
  const [names, keys] = [new Set(steps.map(({ name }) => name)), new Set(steps.map(({ key }) => key)).add(null)]
  const blur = (address: Address): Address =>
    address.map((step) => ({
      name: isModuleStep(step) || names.has(step.name) ? step.name : OTHER_RESOURCE,
      key: keys.has(step.key) ? step.key : OTHER_KEY,
    }))

  const standIns = new Map<ObjectId, ObjectId>()
  const merged = new Map<string, { module: string; name: string; keys: Set<InstanceKey> }>()
  for (const { id, address } of new WorkingState(resources, carriesNested).objects()) {
    const blurred = blur(address)
    const { name, key } = required(blurred.at(-1))
    const module = formatAddress(blurred.slice(0, -1))
    cached(merged, `${module} ${name}`, () => ({ module, name, keys: new Set<InstanceKey>() })).keys.add(key)
    standIns.set(id, formatAddress(blurred))
  }
  const condensed = [...merged.values()].map((resource) => ({ ...resource, keys: [...resource.keys] }))
  const standInFor = (id: ObjectId): ObjectId => required(standIns.get(id))

  const state = new WorkingState(condensed, carriesNested)
  state.applyAll(order)
  const places = state.places()
  const isFaithful = objects.every(({ id, address }) => places.get(standInFor(id)) === formatAddress(blur(address)))
  return isFaithful ? { resources: condensed, standInFor } : { resources, standInFor: (id) => id }
}
