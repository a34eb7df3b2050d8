import { type MissingProducer, missingProducersOf } from '@/lib/analysis/missing-producers'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { unique } from '@/lib/common/collections'
import { listOf } from '@/lib/common/text'
import { locatorOf } from '@/lib/fleet/link/edges'
import { isCovered } from '@/lib/fleet/link/join'
import { describeMissingProducer } from '@/lib/upgrades/rules/missing-producer'
import { gapsOfState } from '../gap'
import { combined, type Judgement, type Occurrence } from '../judgement'
import { placeOf } from '../places'
import type { GateScope } from '../scope'

/** Dependencies on units, and reads of states, that do not exist. */
export function judgeProducers(scope: GateScope): Judgement {
  const readers = [...scope.stacks, ...(scope.change ? scope.readers() : [])]
  return combined(
    readers
      .filter((reader) => !reader.waives('missing-producer'))
      .flatMap((reader) => [...missingFor(scope, reader), unlistedStates(scope, reader)]),
  )
}

function missingFor(scope: GateScope, reader: StackFacts): Partial<Judgement>[] {
  const all = missingProducersOf(scope.view, reader)
  const earlier = all.length > 0 && scope.earlier(reader)
  const old = scope.before && earlier ? missingProducersOf(scope.before, earlier) : []
  return all
    .filter(({ target, isCertain }) => !old.some((each) => each.target === target && (each.isCertain || !isCertain)))
    .map((missing) => ({ [missing.isCertain ? 'occurrences' : 'warnings']: [occurrenceOf(scope, missing)] }))
}

function occurrenceOf(scope: GateScope, missing: MissingProducer): Occurrence {
  const { reader, kind, target, evidence } = missing
  const deleted = scope.stacksBefore.find(({ stack: { code } }) =>
    kind === 'unit' ? code?.path === target : code && locatorOf(code.backend) === target,
  )
  const words = kind === 'unit' ? [['config_path'], ['paths']] : [['key']]
  return {
    stack: reader.name,
    rule: 'missing-producer',
    ...describeMissingProducer(missing),
    details: [],
    place: placeOf(scope, { stacks: [reader, deleted ?? null], evidence: evidence ? [evidence] : [], words }),
  }
}

/** Only a listing shows that a state is absent. Without the reader's own state either, the source is likely wrong. */
function unlistedStates({ view }: GateScope, reader: StackFacts): Partial<Judgement> {
  const { code, looseReads, missingState } = reader.stack
  const urls = looseReads.flatMap(({ target }) =>
    target.kind === 's3' && !isCovered(target, view.fleet.sources) ? (locatorOf(target) ?? []) : [],
  )
  if (!code || urls.length === 0) return {}
  if (missingState === 'not-scanned') return { gaps: gapsOfState(view, reader) }
  const reason = `Its reads of ${listOf(unique(urls).map((url) => `\`${url}\``))}, outside what was scanned`
  return { notChecked: [{ stack: reader.name, reason, addresses: [] }] }
}
