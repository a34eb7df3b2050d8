import { type FleetView, outputsAlong, providedOutputs } from '@/lib/analysis'
import type { Flow } from './types'

/** What flows along each edge that a stack is an end of. */
export function flowsAt(view: FleetView, id: string): Flow[] {
  return [...new Set([...view.edgesOf(id, 'consumer'), ...view.edgesOf(id, 'producer')])].map((edge) => {
    const { consumer, producer, kind, certainty } = edge
    const { uses, unknown } = outputsAlong(view, edge)
    const facts = view.byId.get(producer)
    const provided = facts && providedOutputs(facts)
    const outputs = uses.map(({ name }) => name)
    return {
      consumer,
      producer,
      kind: certainty ?? kind,
      outputs,
      missing: provided?.isComplete ? outputs.filter((name) => !provided.names.has(name)) : [],
      isComplete: !unknown,
    }
  })
}
