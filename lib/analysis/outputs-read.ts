import { cached } from '@/lib/common/collections'
import { inRepo } from '@/lib/fleet/evidence'
import type { Edge, Evidence } from '@/lib/fleet/model'
import { declarationOfRead, evidenceOfRead } from '@/lib/fleet/read-evidence'
import { ANY_OUTPUT } from '@/lib/terraform/module/outline'
import type { FleetView } from './fleet-view'
import type { StackFacts } from './stack-facts'

const outputsByStack = new WeakMap<StackFacts, Set<string>>()

/** The stack's outputs that other stacks and partners use. `ANY_OUTPUT` stands for a set that is not known. */
export function outputsReadByOthers(view: FleetView, facts: StackFacts): Set<string> {
  return cached(outputsByStack, facts, () => new Set(outputReadersOf(view, facts).flatMap(({ outputs }) => outputs)))
}

/** Each stack and partner that reads the stack, with the outputs that it uses and where it does so. */
export function outputReadersOf(
  view: FleetView,
  facts: StackFacts,
): { id: string; outputs: string[]; evidence: Evidence[] }[] {
  const stacks = (view.edgesByProducer.get(facts.id) ?? []).map((edge) => {
    const reader = view.byId.get(edge.consumer)?.stack
    const evidence = edge.declaredAt
      ? [inRepo(reader?.code?.repo ?? '', edge.declaredAt)]
      : edge.blocks.flatMap((block) => (reader && evidenceOfRead(reader, block, view.fleet.outlines)) ?? [])
    return { id: edge.consumer, outputs: outputsAlong(view, edge), evidence }
  })
  const partners = facts.readers.filter(({ edge }) => !edge)
  return [...stacks, ...partners.map(({ reader }) => ({ id: reader.id, outputs: [ANY_OUTPUT], evidence: [] }))]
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
