import { compareText, uniqueBy } from '@/lib/common/collections'
import { type Address, formatKey, joinAddress } from '@/lib/terraform/address'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { featureStatus } from '@/lib/terraform/compatibility/features'
import { Declarations, modulesIn } from './declarations'
import { impliedStatements } from './implied'
import { objectsAtRisk } from './old-walk'
import { buildGraph, reduceGraph, sortStatements } from './order'
import { type ObjectId, type PlacedObject, WorkingState } from './state'
import { explicitStatements, type Statement } from './statements'
import type { InstanceResult, MoveError, Replay, ReplayInput } from './types'
import { blockErrors, statementErrors, supportsTypeChange, typeOf } from './validate'

/**
 * What a plan would do to each managed instance, judged by addresses alone. A replacement caused by a changed
 * argument cannot be seen. For a release with the ordering bug, `instances` is what the right order gives.
 */
export function replay(input: ReplayInput): Replay {
  const { resources, code, expansions, using } = input
  const declarations = new Declarations(code, expansions)
  const isEarly = holds('earlyMoves', using)
  const freshState = (): WorkingState => new WorkingState(resources, !isEarly)

  const malformed = blockErrors(declarations, using)
  if (malformed.length > 0) return refusal(malformed)
  const state = freshState()
  const explicit = explicitStatements(code)
  const statements = [...explicit, ...impliedStatements(state, declarations, explicit, using)]
  // Releases without `moved` blocks made the implied moves by other means, with none of these faults.
  const hasMoves = featureStatus('moved', using) !== 'error'
  const invalid = statementErrors(statements, declarations, using)
  if (hasMoves && invalid.length > 0) return refusal(invalid)
  const graph = buildGraph(statements, !isEarly)
  const { order, cycles } = sortStatements(graph)
  if (cycles.length > 0) {
    return refusal(
      cycles.map((cycle) => ({
        summary: 'Cyclic dependency in move statements',
        detail: cycle.map(({ label }) => label).join('; '),
      })),
    )
  }

  const movedBy = new Map<Statement, ObjectId[]>()
  for (const statement of order) {
    const moved = state.apply(statement)
    if (moved.length > 0) movedBy.set(statement, moved)
  }
  const objects = state.objects()
  const managed = objects.filter(({ address }) => !address.at(-1)?.name.startsWith('data.'))
  const { instances, errors } = judge(managed, movedBy, declarations, input)
  if (errors.length > 0) return refusal(errors)
  if (!holds('misordersMoves', using)) return { ok: true, instances, atRisk: [] }

  const finalAddresses = new Map(objects.map(({ id, text }) => [id, text]))
  const stranded = new Set(
    objectsAtRisk(isEarly ? graph : reduceGraph(graph, order), { movedBy, finalAddresses }, freshState),
  )
  return {
    ok: true,
    instances,
    atRisk: instances.map(({ address }) => address).filter((address) => stranded.has(address)),
  }
}

function refusal(errors: MoveError[]): Replay {
  return { ok: false, errors: uniqueBy(errors, ({ summary, detail }) => summary + detail) }
}

function judge(
  objects: PlacedObject[],
  movedBy: Map<Statement, ObjectId[]>,
  declarations: Declarations,
  { resources, code, using }: ReplayInput,
): { instances: InstanceResult[]; errors: MoveError[] } {
  const errors: MoveError[] = []
  const tainted = new Set(
    resources.flatMap(({ module, name, tainted: keys = [] }) =>
      keys.map((key) => joinAddress(module, name + formatKey(key))),
    ),
  )
  const doubtful = new Set<ObjectId>()
  for (const [{ from, to, label }, moved] of movedBy) {
    const [oldType, newType] = [typeOf(from.at(-1)), typeOf(to.at(-1))]
    const supported = oldType === newType || supportsTypeChange(oldType, newType, using)
    if (supported === false) errors.push({ summary: 'Unsupported `moved` across resource types', detail: label })
    if (supported === 'unknown') for (const id of moved) doubtful.add(id)
  }
  const forgotten = modulesIn(code).flatMap(({ path, tree }) =>
    tree.outline.removed
      .filter(({ destroy }) => (destroy === null ? holds('forgetsOnBareRemoved', using) : !destroy))
      .map(({ from }) => [...path, ...(from ?? []).map(({ name }) => name)]),
  )
  const isForgotten = (address: Address): boolean =>
    forgotten.some((names) => names.every((name, index) => name === address[index]?.name))

  function outcomeOf({ id, address, text }: PlacedObject): Pick<InstanceResult, 'outcome' | 'reason'> {
    if (doubtful.has(id))
      return { outcome: 'unknown', reason: 'only the provider knows whether it can move between these types' }
    const existence = declarations.existenceOf(address)
    if (existence.declared === 'unknown') return { outcome: 'unknown', reason: existence.reason }
    if (existence.declared === true && !tainted.has(id)) return { outcome: id === text ? 'kept' : 'moved' }
    const block = declarations.blockAt(address)
    const onDestroy = block && 'onDestroy' in block ? block.onDestroy : undefined
    if (
      existence.declared === false &&
      (isForgotten(address) || (onDestroy === 'forget' && holds('honoursLifecycleDestroy', using)))
    ) {
      return { outcome: 'forgotten' }
    }
    if (onDestroy === 'prevent')
      errors.push({ summary: 'Instance cannot be destroyed', detail: `${text} has prevent_destroy` })
    if (
      id !== text &&
      holds('crashesOnMoveToUndeclaredModule', using) &&
      address.length > 1 &&
      !declarations.blockAt(address.slice(0, -1))
    ) {
      errors.push({
        summary: 'Terraform crashes',
        detail: `${id} moves into a module that is not declared; 1.8.1 fixes this`,
      })
    }
    return existence.declared === true
      ? { outcome: 'replaced', reason: 'it is tainted' }
      : { outcome: 'destroyed', reason: existence.reason }
  }

  const instances = objects.map((object) => ({ address: object.id, finalAddress: object.text, ...outcomeOf(object) }))
  return { instances: instances.sort((a, b) => compareText(a.address, b.address)), errors }
}
