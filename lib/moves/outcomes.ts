import { compareText } from '@/lib/common/collections'
import { type Address, formatKey, joinAddress } from '@/lib/terraform/address'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { type Declarations, modulesIn } from './declarations'
import type { ObjectId, PlacedObject } from './state'
import { namePaths, type Statement } from './statements'
import type { InstanceResult, MoveError, ReplayInput } from './types'
import { supportsTypeChange, typeOf } from './validate'

type Fate = Pick<InstanceResult, 'outcome' | 'reason' | 'isIntended'>

/** What becomes of each managed object, now that the moves have placed it. */
export function judgeObjects(
  objects: PlacedObject[],
  movedBy: Map<Statement, ObjectId[]>,
  declarations: Declarations,
  input: ReplayInput,
): { instances: InstanceResult[]; errors: MoveError[] } {
  const { using } = input
  const { doubts, errors } = checkMovesMade(movedBy, declarations, input)
  const tainted = taintedObjects(input)
  const [isForgotten, isRemoved] = [removalTest(input, 'forget'), removalTest(input, 'destroy')]

  function fateOf({ id, address, text }: PlacedObject): Fate {
    const doubt = doubts.get(id)
    if (doubt) return { outcome: 'unknown', reason: doubt }
    const existence = declarations.existenceOf(address)
    if (existence.declared === 'unknown') return { outcome: 'unknown', reason: existence.reason }
    if (existence.declared && !tainted.has(id)) return { outcome: id === text ? 'kept' : 'moved' }

    const block = declarations.blockAt(address)
    const onDestroy = block && 'onDestroy' in block ? block.onDestroy : undefined
    const forgetsItself = onDestroy === 'forget' && holds('honoursLifecycleDestroy', using)
    if (!existence.declared && (forgetsItself || isForgotten(address))) return { outcome: 'forgotten' }
    if (onDestroy === 'prevent') {
      errors.push({ summary: 'Instance cannot be destroyed', detail: `${text} has prevent_destroy` })
    }
    const movesIntoNothing = id !== text && address.length > 1 && !declarations.blockAt(address.slice(0, -1))
    if (movesIntoNothing && holds('crashesOnMoveToUndeclaredModule', using)) {
      const detail = `${id} moves into a module that is not declared; 1.8.1 fixes this`
      errors.push({ summary: 'Terraform crashes', detail })
    }
    return existence.declared
      ? { outcome: 'replaced', reason: 'it is tainted' }
      : { outcome: 'destroyed', reason: existence.reason, ...(isRemoved(address) && { isIntended: true }) }
  }

  const instances = objects
    .filter(({ address }) => !address.at(-1)?.name.startsWith('data.'))
    .map((object) => ({ address: object.id, finalAddress: object.text, ...fateOf(object) }))
  return { instances: instances.sort((a, b) => compareText(a.address, b.address)), errors }
}

/** The faults that show only when a statement moves something, and the objects whose move cannot be verified. */
function checkMovesMade(
  movedBy: Map<Statement, ObjectId[]>,
  declarations: Declarations,
  { using }: ReplayInput,
): { doubts: Map<ObjectId, string>; errors: MoveError[] } {
  const doubts = new Map<ObjectId, string>()
  const errors: MoveError[] = []
  for (const [{ from, to, label }, moved] of movedBy) {
    const [oldType, newType] = [typeOf(from.at(-1)), typeOf(to.at(-1))]
    const supported = oldType === newType || supportsTypeChange(oldType, newType, using)
    if (supported === false) errors.push({ summary: 'Unsupported `moved` across resource types', detail: label })
    const doubt =
      supported === 'unknown'
        ? 'only the provider knows whether it can move between these types'
        : declarations.unreadAbove(from)
    if (doubt) for (const id of moved) doubts.set(id, doubt)
  }
  return { doubts, errors }
}

function taintedObjects({ resources }: ReplayInput): Set<ObjectId> {
  return new Set(
    resources.flatMap(({ module, name, tainted = [] }) =>
      tainted.map((key) => joinAddress(module, name + formatKey(key))),
    ),
  )
}

/** Whether a `removed` block with this effect covers an address. It covers all instances, and all that lies below. */
function removalTest({ code, using }: ReplayInput, effect: 'forget' | 'destroy'): (address: Address) => boolean {
  const targets = modulesIn(code).flatMap(({ path, tree }) =>
    tree.outline.removed
      .filter(({ destroy }) => (destroy ?? !holds('forgetsOnBareRemoved', using)) === (effect === 'destroy'))
      .map(({ from }) => [...path, ...(from ?? []).map(({ name }) => name)].join('.')),
  )
  const covered = new Set(targets)
  return (address) => covered.size > 0 && namePaths(address).some((path) => covered.has(path))
}
