import { cached } from '@/lib/common/collections'
import {
  type Address,
  formatAddress,
  formatKey,
  type InstanceKey,
  joinAddress,
  parseAddress,
} from '@/lib/terraform/address'
import type { StateResource } from '@/lib/terraform/state/summary'
import { bind, canMatch, type Statement } from './statements'

/** One object in the state, known by the address that it had at the start. */
export type ObjectId = string

export interface ModuleState {
  address: Address
  resources: Map<string, Map<InstanceKey, ObjectId>>
}

export interface PlacedObject {
  id: ObjectId
  address: Address
  text: string
}

/** A copy of a state's addresses that statements rewrite. Empty modules and resources are pruned, as Terraform does. */
export class WorkingState {
  readonly modules = new Map<string, ModuleState>()

  /** @param carriesNested whether a module's move takes its nested modules along, as it does from 1.1.3 */
  constructor(
    resources: readonly StateResource[],
    private readonly carriesNested: boolean,
  ) {
    for (const { module, name, keys } of resources) {
      const holder = cached(this.modules, module, (): ModuleState => ({
        address: parseAddress(module) ?? [],
        resources: new Map(),
      }))
      holder.resources.set(name, new Map(keys.map((key) => [key, joinAddress(module, name + formatKey(key))])))
    }
  }

  objects(): PlacedObject[] {
    const objects: PlacedObject[] = []
    for (const [moduleText, module] of this.modules) {
      for (const [name, instances] of module.resources) {
        for (const [key, id] of instances) {
          objects.push({
            id,
            address: [...module.address, { name, key }],
            text: joinAddress(moduleText, name + formatKey(key)),
          })
        }
      }
    }
    return objects
  }

  /** Returns the objects that moved. An occupied destination keeps its occupant, and the move is skipped. */
  apply(statement: Statement): ObjectId[] {
    const { from, movesModule } = statement
    const depth = movesModule ? from.length : from.length - 1
    const selected: [string, ModuleState][] = []
    for (const entry of this.modules) {
      const { address } = entry[1]
      const fits = movesModule && this.carriesNested ? address.length >= depth : address.length === depth
      if (fits && canMatch(from, address, depth)) selected.push(entry)
    }
    return selected.flatMap(([text, module]) =>
      movesModule ? this.moveModule(statement, text, module) : this.moveResource(statement, text, module),
    )
  }

  private moveModule(statement: Statement, text: string, { address, resources }: ModuleState): ObjectId[] {
    const destination = [...bind(statement, statement.to, address), ...address.slice(statement.from.length)]
    if (this.modules.has(formatAddress(destination))) return []
    this.modules.delete(text)
    this.modules.set(formatAddress(destination), { address: destination, resources })
    return [...resources.values()].flatMap((instances) => [...instances.values()])
  }

  private moveResource(statement: Statement, text: string, module: ModuleState): ObjectId[] {
    const [from, to] = [bind(statement, statement.from, module.address), bind(statement, statement.to, module.address)]
    const [source, target] = [from.at(-1), to.at(-1)]
    const instances = source && module.resources.get(source.name)
    if (!source || !target || !instances) return []
    const parent = to.slice(0, -1)
    const occupants = this.modules.get(formatAddress(parent))?.resources.get(target.name)
    if (statement.whole ? occupants : !instances.has(source.key) || occupants?.has(target.key)) return []

    const holder = cached(this.modules, formatAddress(parent), (): ModuleState => ({
      address: parent,
      resources: new Map(),
    }))
    const moved = statement.whole ? [...instances.values()] : [instances.get(source.key) ?? '']
    if (statement.whole) holder.resources.set(target.name, instances)
    else {
      instances.delete(source.key)
      cached(holder.resources, target.name, () => new Map()).set(target.key, moved[0] ?? '')
    }
    if (statement.whole || instances.size === 0) module.resources.delete(source.name)
    if (module.resources.size === 0) this.modules.delete(text)
    return moved
  }
}
