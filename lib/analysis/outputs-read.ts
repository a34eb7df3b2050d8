import { cached } from '@/lib/common/collections'
import type { Edge } from '@/lib/fleet/model'
import { declarationOfRead } from '@/lib/fleet/read-evidence'
import { ANY_OUTPUT } from '@/lib/terraform/module/outline'
import type { FleetView } from './fleet-view'
import type { StackFacts } from './stack-facts'

const outputsByStack = new WeakMap<StackFacts, Set<string>>()

/** The stack's outputs that other stacks and partners use. `ANY_OUTPUT` stands for a set that is not known. */
export function outputsReadByOthers(view: FleetView, facts: StackFacts): Set<string> {
  return cached(outputsByStack, facts, () => {
    const edges = view.edgesByProducer.get(facts.id) ?? []
    const hasPartner = facts.readers.some(({ edge }) => !edge)
    return new Set([...edges.flatMap((edge) => outputsAlong(view, edge)), ...(hasPartner ? [ANY_OUTPUT] : [])])
  })
}

function outputsAlong({ byId, fleet }: FleetView, { consumer, usedOutputs, blocks }: Edge): string[] {
  const reader = byId.get(consumer)?.stack
  const read = blocks.flatMap((block) => {
    const declaration = reader && declarationOfRead(reader, block, fleet.outlines)
    // If a read is known only from a state, there is no code to say which outputs it uses.
    if (!declaration) return [ANY_OUTPUT]
    const uses = Object.entries(declaration.outline.remoteOutputs)
    return uses.find(([name]) => block.endsWith(`.${name}`))?.[1] ?? []
  })
  return [...usedOutputs, ...read]
}
