import type { FleetView } from '@/lib/analysis/fleet-view'
import { type MissingOutput, missingOutputsAlong } from '@/lib/analysis/missing-outputs'
import { outputReadersOf, providedOutputs, type UnknownUse } from '@/lib/analysis/outputs-read'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { groupBy, required, unique } from '@/lib/common/collections'
import { listOf, plural } from '@/lib/common/text'
import { describeEvidence, inRepo } from '@/lib/fleet/evidence'
import { outputsOfOpenRead } from '@/lib/fleet/link/edges'
import type { FileEvidence } from '@/lib/fleet/model'
import { couldName, describePattern } from '@/lib/fleet/patterns'
import { gapsOfState, gapsToday, isStateUnread } from '../gap'
import { combined, type GateGap, type Judgement, type Occurrence } from '../judgement'
import { placeOf } from '../places'
import type { GateScope } from '../scope'

const WHY_UNKNOWN: Record<Exclude<UnknownUse, 'unread-code'>, string> = {
  'passed-on': 'passes all of its outputs on',
  'no-code': 'reads its state, with code that was not scanned',
}

/** Outputs that a reader uses and its producer lacks, and removed outputs that an unknown reader may use. */
export function judgeOutputs(scope: GateScope): Judgement {
  const { view, stacks } = scope
  const edges = unique(
    stacks.flatMap(({ id }) => [...(view.edgesByProducer.get(id) ?? []), ...(view.edgesByConsumer.get(id) ?? [])]),
  )
  const missing = edges.flatMap((edge) => missingOutputsAlong(view, edge)).filter(({ waiver }) => !waiver)
  const byOutput = groupBy(
    missing.flatMap((each) => asAdded(scope, each) ?? []),
    ({ producer, use, outcome }) => `${producer.id} ${use.name} ${outcome}`,
  )
  return combined([
    ...[...byOutput.values()].map((same) => judgeMissing(scope, same)),
    ...stacks.map((facts) => judgeRemovals(scope, facts)),
  ])
}

/** Null for what the base revision lacked as well. A conditional use breaks if the change takes its output away. */
function asAdded(scope: GateScope, missing: MissingOutput): MissingOutput | null {
  const { before } = scope
  const [reader, producer] = [scope.earlier(missing.reader), scope.earlier(missing.producer)]
  if (!before || !reader || !producer || missing.outcome === 'unread') return missing
  const old = (before.edgesByConsumer.get(reader.id) ?? [])
    .filter((edge) => edge.producer === producer.id)
    .flatMap((edge) => missingOutputsAlong(before, edge))
    .find(({ use }) => use.name === missing.use.name)
  if (old?.outcome === 'breaks' || old?.outcome === missing.outcome) return null
  return providedOutputs(producer).names.has(missing.use.name) ? { ...missing, outcome: 'breaks' } : missing
}

function judgeMissing(scope: GateScope, same: MissingOutput[]): Partial<Judgement> {
  const { view } = scope
  const { producer, use, outcome, isInState } = required(same[0])
  if (outcome === 'unread') {
    if (producer.code) return { gaps: gapsToday(view, producer, ['unreadable-code', 'unread-module', 'shared-state']) }
    const reason = 'The outputs that other stacks use, since its state does not list them'
    return isStateUnread(producer)
      ? { gaps: gapsOfState(view, producer) }
      : { notChecked: [{ stack: producer.name, reason, addresses: [] }] }
  }
  const earlier = scope.earlier(producer)
  const wasThere = isInState || (!!earlier && providedOutputs(earlier).names.has(use.name))
  const evidenceOf = ({ reader, use }: MissingOutput): FileEvidence => inRepo(reader.stack.code?.repo ?? '', use)
  const readers = unique(same.map(({ reader }) => reader))
  const who = readers.length > 3 ? plural(readers.length, 'stack') : listOf(readers.map(({ name }) => `\`${name}\``))
  const reads = `${who} ${readers.length > 1 ? 'read' : 'reads'}${outcome === 'may-break' ? ' under a condition that is not known' : ''}`
  const occurrence: Occurrence = {
    stack: producer.name,
    rule: 'missing-output',
    message: `It ${wasThere ? 'no longer has the' : 'has no'} output \`${use.name}\`, which ${reads}.`,
    remedy: wasThere
      ? 'Keep the output until no stack reads it, or change the readers with it.'
      : 'Correct the name, or declare the output.',
    details: same.map((each) => `\`${each.reader.name}\`, at \`${describeEvidence(evidenceOf(each))}\``),
    place: placeOf(scope, {
      stacks: wasThere ? [producer, earlier, ...readers] : [...readers, producer],
      evidence: wasThere && scope.has(producer) && scope.change ? [] : same.map(evidenceOf),
      words: [wasThere ? ['output', use.name] : [use.name], [use.name], ['source']],
    }),
  }
  return outcome === 'breaks' ? { occurrences: [occurrence] } : { warnings: [occurrence] }
}

/** Those of the base revision or, with none, of its state, that its code is not known to declare. */
export function removedOutputs(scope: GateScope, facts: StackFacts): string[] {
  if (!facts.code) return []
  const earlier = scope.earlier(facts)
  const had = earlier ? providedOutputs(earlier).names : scope.change ? [] : (facts.stack.state?.summary?.outputs ?? [])
  const { names } = providedOutputs(facts)
  return [...had].filter((name) => !names.has(name))
}

function judgeRemovals(scope: GateScope, facts: StackFacts): Partial<Judgement> {
  const { view } = scope
  const removed = removedOutputs(scope, facts)
  if (removed.length === 0) return {}
  const readers = outputReadersOf(view, facts).filter(
    ({ id }) => !facts.waiverFor('missing-output', [{ id, name: view.nameOf(id) }]),
  )
  const doubts = [
    ...readers.flatMap(({ id, unknown }) =>
      unknown && unknown !== 'unread-code' ? `\`${view.nameOf(id)}\` ${WHY_UNKNOWN[unknown]}` : [],
    ),
    ...(view.selections.hasUnknownReaders(facts.stack) ? ['tfleet.yaml says that unknown parties read its state'] : []),
  ]
  const loses = `It loses the output${removed.length > 1 ? 's' : ''} ${listOf(
    removed.map((name) => `\`${name}\``),
    Infinity,
  )}`
  const words = removed.map((name) => ['output', name])
  const unread = readers.flatMap(({ id, unknown }) => (unknown === 'unread-code' && view.byId.get(id)) || [])
  return {
    warnings: (providedOutputs(facts).isComplete ? unique(doubts) : []).map((doubt) => ({
      stack: facts.name,
      message: `${loses}, and ${doubt}.`,
      remedy: 'Check by hand that none of them is in use there.',
      place: placeOf(scope, { stacks: [facts], words }),
    })),
    gaps: [
      ...unique([...unread, ...hiddenReaders(scope, facts)]).flatMap((reader) =>
        gapsToday(view, reader, reader.gapsThatHideReads()),
      ),
      ...gapsOfOpenReads(view, facts, removed),
    ],
  }
}

/**
 * Stacks with unread code that may read this one. A state records the reads of a stack that the change leaves alone,
 * but not its Terragrunt dependencies.
 */
function hiddenReaders({ view, change }: GateScope, producer: StackFacts): StackFacts[] {
  const own = required(producer.stack.code)
  return view.unreadReaders.all().flatMap(({ facts }) => {
    const code = facts?.stack.code
    if (!facts || !code || facts === producer) return []
    const mayDepend = own.kind === 'terragrunt' && code.kind === 'terragrunt' && code.repo === own.repo
    const hidesDependencies = mayDepend && facts.gapsThatHideReads().includes('unreadable-code')
    return !change || isStateUnread(facts) || hidesDependencies ? facts : []
  })
}

/** A read whose key is known only in part may be of this state. */
function gapsOfOpenReads(view: FleetView, producer: StackFacts, removed: string[]): GateGap[] {
  const { location } = producer.stack
  return view.openReads
    .filter(({ pattern }) => location && couldName(pattern, location))
    .flatMap(({ pattern, readers }) =>
      readers.flatMap(({ reader, block }): GateGap[] => {
        const use = outputsOfOpenRead(reader.stack, block)?.find(
          ({ name, need }) => removed.includes(name) && need !== 'optional',
        )
        if (!use || reader === producer || reader.waives('unresolved-read')) return []
        const message = `It reads \`${use.name}\` from \`${describePattern(pattern)}\`, which may be \`${producer.name}\`, where that output is gone.`
        const remedy = 'Keep the output, or give tfleet.yaml the variables that settle the key.'
        const place = inRepo(reader.stack.code?.repo ?? '', use)
        return [{ stack: reader.name, rule: 'unresolved-read', message, remedy, place }]
      }),
    )
}
