import { uniqueBy } from '@/lib/common/collections'
import { inRepo } from '@/lib/fleet/evidence'
import { isCovered } from '@/lib/fleet/link/join'
import type { Evidence } from '@/lib/fleet/model'
import { couldName } from '@/lib/fleet/patterns'
import { evidenceOfRead } from '@/lib/fleet/read-evidence'
import { ancestry, parentPath } from '@/lib/terraform/file-tree'
import { locationUrl, type StateLocation } from '@/lib/terraform/state/location'
import type { FleetView } from './fleet-view'
import type { StackFacts } from './stack-facts'

/** A dependency on a folder that holds no unit, or a read of a state that neither exists nor has code. */
export interface MissingProducer {
  reader: StackFacts
  kind: 'unit' | 'state'
  /** The folder, or the state's URL. */
  target: string
  evidence: Evidence | null
  /** False where the read may never be made, or code that is not fully known may be its producer. */
  isCertain: boolean
}

export function missingProducersOf(view: FleetView, reader: StackFacts): MissingProducer[] {
  const missing = reader.isRetired ? [] : [...missingUnits(view, reader), ...missingStates(view, reader)]
  return uniqueBy(
    missing.sort((a, b) => Number(b.isCertain) - Number(a.isCertain)),
    ({ target }) => target,
  )
}

function missingUnits({ fleet }: FleetView, reader: StackFacts): MissingProducer[] {
  const { code, missingDependencies = [] } = reader.stack
  if (!code) return []
  // A stack file that was not read in full may generate the unit.
  const mayBeGenerated = (target: string): boolean =>
    fleet.problems.some(
      ({ kind, stacks, evidence }) =>
        kind === 'unreadable-code' &&
        stacks.length === 0 &&
        evidence?.kind === 'file' &&
        evidence.repo === code.repo &&
        evidence.file.endsWith('.stack.hcl') &&
        ancestry(target).includes(parentPath(evidence.file)),
    )
  return missingDependencies.map((dependency) => ({
    reader,
    kind: 'unit',
    target: dependency.target,
    evidence: inRepo(code.repo, dependency),
    isCertain: !dependency.isOptional && !mayBeGenerated(dependency.target),
  }))
}

function missingStates({ fleet }: FleetView, reader: StackFacts): MissingProducer[] {
  const { stack } = reader
  const mayHaveCode = (location: StateLocation): boolean =>
    fleet.stacks.some(({ code }) => code?.backend.kind === 'unresolved' && couldName(code.backend, location))
  return stack.looseReads.flatMap(({ block, target }): MissingProducer[] => {
    if (target.kind !== 's3' || !isCovered(target, fleet.sources)) return []
    const url = locationUrl(target)
    const inCode = stack.code?.reads.find(
      (read) => read.block === block && (read.target.kind !== 's3' || locationUrl(read.target) === url),
    )
    // A state goes on recording a read until the next apply, although the code has dropped it.
    if (stack.code && !inCode) return []
    const isMade = !inCode || (inCode.target.kind === 's3' && !inCode.isConditional)
    const evidence = evidenceOfRead(stack, block, fleet.outlines)
    return [{ reader, kind: 'state', target: url, evidence, isCertain: isMade && !mayHaveCode(target) }]
  })
}
