import { cached, required } from '@/lib/common/collections'
import {
  type Address,
  formatAddress,
  formatKey,
  type InstanceKey,
  joinAddress,
  parseAddress,
} from '@/lib/terraform/address'
import type { StateResource } from '@/lib/terraform/state/summary'
import { bind, canMatch, isExact, namePath, namePaths, type Statement } from './statements'

/** One object in the state, known by the address that it had at the start. */
export type ObjectId = string

export interface ModuleState {
  text: string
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
  /** The modules at or below each path of names, so that a statement need not look at the others. */
  private readonly modulesUnder = new Map<string, Set<ModuleState>>()
  /** A chain of renames passes one list of objects along, and does not copy it at each link. */
  private readonly idLists = new Map<Map<InstanceKey, ObjectId>, ObjectId[]>()

  /** @param carriesNested whether a module's move takes its nested modules along, as it does from 1.1.3 */
  constructor(
    resources: readonly StateResource[],
    private readonly carriesNested: boolean,
  ) {
    for (const { module, name, keys } of resources) {
      const holder = this.modules.get(module) ?? this.add(module, parseAddress(module) ?? [], new Map())
      holder.resources.set(name, new Map(keys.map((key) => [key, joinAddress(module, name + formatKey(key))])))
    }
  }

  objects(): PlacedObject[] {
    const objects: PlacedObject[] = []
    for (const module of this.modules.values()) {
      for (const [name, instances] of module.resources) {
        for (const [key, id] of instances) {
          const text = joinAddress(module.text, name + formatKey(key))
          objects.push({ id, address: [...module.address, { name, key }], text })
        }
      }
    }
    return objects
  }

  /** Each object's present address. */
  places(): Map<ObjectId, string> {
    return new Map(this.objects().map(({ id, text }) => [id, text]))
  }

  /** Returns the statements that moved something, with what they moved. */
  applyAll(statements: Iterable<Statement>): Map<Statement, ObjectId[]> {
    const movedBy = new Map<Statement, ObjectId[]>()
    for (const statement of statements) {
      const moved = this.apply(statement)
      if (moved.length > 0) movedBy.set(statement, moved)
    }
    return movedBy
  }

  /** Returns the objects that moved. An occupied destination keeps its occupant, and the move is skipped. */
  apply(statement: Statement): ObjectId[] {
    const moved = this.selectedBy(statement).map((module) =>
      statement.movesModule ? this.moveModule(statement, module) : this.moveResource(statement, module),
    )
    return moved.length === 1 ? required(moved[0]) : moved.flat()
  }

  private selectedBy({ from, movesModule }: Statement): ModuleState[] {
    const holder = movesModule ? from : from.slice(0, -1)
    if (!movesModule && isExact(holder)) {
      const module = this.modules.get(formatAddress(holder))
      return module ? [module] : []
    }
    const takesNested = movesModule && this.carriesNested
    const selected: ModuleState[] = []
    for (const module of this.modulesUnder.get(namePath(holder)) ?? []) {
      const { address } = module
      if ((takesNested || address.length === holder.length) && canMatch(from, address, holder.length))
        selected.push(module)
    }
    return selected
  }

  private add(text: string, address: Address, resources: ModuleState['resources']): ModuleState {
    const module = { text, address, resources }
    this.modules.set(text, module)
    for (const path of namePaths(address)) cached(this.modulesUnder, path, () => new Set()).add(module)
    return module
  }

  private remove(module: ModuleState): void {
    this.modules.delete(module.text)
    for (const path of namePaths(module.address)) this.modulesUnder.get(path)?.delete(module)
  }

  private moveModule(statement: Statement, module: ModuleState): ObjectId[] {
    const { address, resources } = module
    const destination = [...bind(statement, statement.to, address), ...address.slice(statement.from.length)]
    const text = formatAddress(destination)
    if (this.modules.has(text)) return []
    this.remove(module)
    this.add(text, destination, resources)
    return [...resources.values()].flatMap((instances) => [...instances.values()])
  }

  private moveResource(statement: Statement, module: ModuleState): ObjectId[] {
    const instances = module.resources.get(required(statement.from.at(-1)).name)
    if (!instances) return []
    const source = required(bind(statement, statement.from, module.address).at(-1))
    const destination = bind(statement, statement.to, module.address)
    const [parent, target] = [destination.slice(0, -1), required(destination.at(-1))]
    const parentText = formatAddress(parent)
    const occupants = this.modules.get(parentText)?.resources.get(target.name)
    if (statement.whole ? occupants : !instances.has(source.key) || occupants?.has(target.key)) return []

    const holder = this.modules.get(parentText) ?? this.add(parentText, parent, new Map())
    const moved = statement.whole
      ? cached(this.idLists, instances, () => [...instances.values()])
      : [required(instances.get(source.key))]
    if (statement.whole) holder.resources.set(target.name, instances)
    else {
      instances.delete(source.key)
      const joined = cached(holder.resources, target.name, () => new Map()).set(target.key, required(moved[0]))
      this.idLists.delete(instances)
      this.idLists.delete(joined)
    }
    if (statement.whole || instances.size === 0) module.resources.delete(source.name)
    if (module.resources.size === 0) this.remove(module)
    return moved
  }
}
