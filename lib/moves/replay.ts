import { uniqueBy } from '@/lib/common/collections'
import { holds } from '@/lib/terraform/compatibility/boundaries'
import { featureStatus } from '@/lib/terraform/compatibility/features'
import { Declarations } from './declarations'
import { impliedStatements } from './implied'
import { objectsAtRisk } from './old-walk'
import { buildGraph, reduceGraph, sortStatements } from './order'
import { judgeObjects } from './outcomes'
import { WorkingState } from './state'
import { explicitStatements, type Statement } from './statements'
import type { MoveError, Replay, ReplayInput } from './types'
import { blockErrors, statementErrors } from './validate'

/**
 * What a plan would do to each managed instance, judged by addresses alone. A replacement caused by a changed
 * argument cannot be seen. For a release with the ordering bug, `instances` is what the right order gives.
 */
export function replay(input: ReplayInput): Replay {
  const { resources, code, expansions, using } = input
  const declarations = new Declarations(code, expansions)
  const malformed = blockErrors(declarations, using)
  if (malformed.length > 0) return refusal(malformed)

  const isEarly = holds('earlyMoves', using)
  const state = new WorkingState(resources, !isEarly)
  const explicit = explicitStatements(code)
  const statements = [...explicit, ...impliedStatements(state, declarations, explicit, using)]
  // Releases without `moved` blocks made the implied moves by other means, with none of these faults.
  const invalid =
    featureStatus('syntax:moved', using) === 'error' ? [] : statementErrors(statements, declarations, using)
  if (invalid.length > 0) return refusal(invalid)
  const graph = buildGraph(statements, !isEarly)
  const { order, cycles } = sortStatements(graph)
  if (cycles.length > 0) return refusal(cycles.map(cycleError))

  const movedBy = state.applyAll(order)
  const objects = state.objects()
  const { instances, errors } = judgeObjects(objects, movedBy, declarations, input)
  if (errors.length > 0) return refusal(errors)
  if (!holds('misordersMoves', using) || movedBy.size === 0) return { ok: true, instances, atRisk: [] }

  const walked = isEarly ? graph : reduceGraph(graph, order)
  const stranded = objectsAtRisk(walked, { resources, order, objects, carriesNested: !isEarly })
  return { ok: true, instances, atRisk: instances.map(({ address }) => address).filter((id) => stranded.has(id)) }
}

function cycleError(cycle: Statement[]): MoveError {
  return { summary: 'Cyclic dependency in move statements', detail: cycle.map(({ label }) => label).join('; ') }
}

function refusal(errors: MoveError[]): Replay {
  return { ok: false, errors: uniqueBy(errors, ({ summary, detail }) => summary + detail) }
}
