import type { RuleId } from '@/lib/config/rule-ids'
import type { FleetView } from './fleet-view'
import { outputsMissedBy } from './missing-outputs'
import { missingProducersOf } from './missing-producers'
import type { Read, StackFacts } from './stack-facts'
import type { ReadFailure } from './state-features'

/** What is wrong with the code and pins as they are, whatever the target. */
export type Hazard = BrokenRead | StackHazard

export interface BrokenRead {
  kind: 'broken-read'
  /** `next-apply`: it works today, and the producer's next apply breaks it. */
  when: 'today' | 'next-apply'
  read: Read
  failure: ReadFailure
}

/** One that the findings of a stack explain. */
export interface StackHazard {
  kind: 'destroy' | 'at-risk' | 'missing-output' | 'missing-producer'
  facts: StackFacts
}

/** The rule that explains each kind, and whose waiver accepts it. */
export const RULE_OF_HAZARD = {
  destroy: 'pending-destroy',
  'at-risk': 'stranded-objects',
  'broken-read': 'broken-read',
  'missing-output': 'missing-output',
  'missing-producer': 'missing-producer',
} as const satisfies Record<Hazard['kind'], RuleId>

/**
 * Reads that are broken today, then lost objects, then missing outputs and producers, then reads that will break. What
 * tfleet.yaml waives is left out.
 */
export function hazards(view: FleetView): Hazard[] {
  const reads = brokenReads(view)
  const when = (moment: BrokenRead['when']): BrokenRead[] => reads.filter((hazard) => hazard.when === moment)
  return [...when('today'), ...losses(view), ...missingParts(view), ...when('next-apply')]
}

/** The part of `hazards` that needs no replay. */
export function brokenReads({ stackFacts }: FleetView): BrokenRead[] {
  return stackFacts
    .flatMap(({ readers, selfRead }) => (selfRead ? [...readers, selfRead] : readers))
    .flatMap((read) => brokenReadOf(read) ?? [])
}

export function brokenReadOf(read: Read): BrokenRead | null {
  // A stack that reads its own state upgrades the writer and the reader in the same apply.
  const failure = read.today.failure ?? (read.reader === read.producer ? null : read.nextApply.failure)
  if (!failure || read.producerWaiver || read.readerWaiver) return null
  return { kind: 'broken-read', when: read.today.failure ? 'today' : 'next-apply', read, failure }
}

export function isLoss({ kind }: Hazard): boolean {
  return kind === 'destroy' || kind === 'at-risk'
}

function missingParts(view: FleetView): StackHazard[] {
  return view.stackFacts.flatMap((facts) => {
    const lacks = {
      'missing-output': outputsMissedBy(view, facts).some(({ waiver }) => !waiver),
      'missing-producer':
        !facts.waives('missing-producer') && missingProducersOf(view, facts).some(({ isCertain }) => isCertain),
    }
    return (['missing-output', 'missing-producer'] as const).flatMap((kind) => (lacks[kind] ? { kind, facts } : []))
  })
}

function losses({ stackFacts, replays }: FleetView): StackHazard[] {
  return stackFacts.flatMap((facts) => {
    const misordering = facts.releaseWithOrderingBug
    const addresses = {
      'at-risk': (misordering && replays.ofCurrentCode(facts, misordering)?.atRisk) ?? [],
      destroy: replays.ofCurrentCode(facts, facts.releaseInUse)?.destroyed.map(({ address }) => address) ?? [],
    }
    return (['at-risk', 'destroy'] as const)
      .filter((kind) => addresses[kind].some((address) => !facts.waiverFor(RULE_OF_HAZARD[kind], [], [address])))
      .map((kind) => ({ kind, facts }))
  })
}
