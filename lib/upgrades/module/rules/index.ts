import { isBehind } from '@/lib/analysis/replays'
import { wrongCallsIn } from '@/lib/analysis/wrong-calls'
import { pendingDestroy } from '../../binary/rules/pending-destroy'
import { refusedMoves } from '../../binary/rules/refused-moves'
import { staleSource } from '../../binary/rules/stale-source'
import { strandedObjects } from '../../binary/rules/stranded-objects'
import type { FindingDraft } from '../../rule'
import { lockedProvider } from '../../rules/locked-provider'
import { missingOutput } from '../../rules/missing-output'
import { missingProducer } from '../../rules/missing-producer'
import { missingRef } from '../../rules/missing-ref'
import { findingsOfWrongCalls, moduleCall } from '../../rules/module-call'
import { moduleRef } from '../../rules/module-ref'
import { noCode } from '../../rules/no-code'
import { noState } from '../../rules/no-state'
import { findingOfConflict, providerConflict, providerConflictsIn } from '../../rules/provider-conflict'
import { sharedState } from '../../rules/shared-state'
import { unreadModule } from '../../rules/unread-module'
import { unreadableCode } from '../../rules/unreadable-code'
import { unreadableState } from '../../rules/unreadable-state'
import { validation } from '../../rules/validation'
import { asOfToday, brokenReadToday } from '../../rules-of-today'
import type { ModuleRule, ModuleUpgrade } from '../upgrade'
import { moduleDefault } from './module-default'
import { isExplainedBy, moduleInterface } from './module-interface'
import { moduleObjects } from './module-objects'
import { moduleReaders } from './module-readers'
import { moduleRequirements } from './module-requirements'
import { moduleStop } from './module-stop'
import { moduleTag } from './module-tag'

export const OWN_RULES: readonly ModuleRule[] = [
  moduleReaders,
  moduleTag,
  moduleRequirements,
  moduleStop,
  moduleObjects,
  moduleInterface,
  moduleDefault,
]

/** A loss that today's code already holds is a blocker where the module's upgrade would carry it out. */
function blockingIfInModule(finding: FindingDraft, { view, facts, calls, to }: ModuleUpgrade): FindingDraft {
  const listed = new Set(finding.addresses)
  const isLost = calls.some(({ code, use, option }) =>
    view.replays
      .of(facts, to, { use, option })
      ?.destroyed.some(({ address }) => listed.has(address) && isBehind(code, use, address)),
  )
  return isLost ? { ...finding, severity: 'blocker' } : finding
}

const otherWrongCalls: ModuleRule = {
  ...moduleCall,
  check: ({ code, jumps }) =>
    code ? findingsOfWrongCalls(wrongCallsIn(code).filter((fault) => !isExplainedBy(jumps, fault))) : [],
}

/** `module-requirements` speaks of those that a new tag brings. */
const otherConflicts: ModuleRule = {
  ...providerConflict,
  check({ code, to, jumps }) {
    const changes = jumps.flatMap(({ jump }) => jump.breaking)
    const isNew = (source: string): boolean =>
      changes.some(({ kind, name, isCertain }) => kind === 'provider-constraint' && name === source && isCertain)
    if (!code) return []
    return providerConflictsIn(code, to).flatMap((each) => (isNew(each.source) ? [] : [findingOfConflict(code, each)]))
  },
}

/** Findings of one severity are shown in this order. */
export const MODULE_RULES: readonly ModuleRule[] = [
  brokenReadToday,
  ...OWN_RULES,
  validation,
  missingRef,
  otherWrongCalls,
  otherConflicts,
  lockedProvider,
  asOfToday(strandedObjects),
  asOfToday(refusedMoves),
  noCode,
  noState,
  unreadableState,
  unreadableCode,
  unreadModule,
  sharedState,
  asOfToday(staleSource),
  asOfToday(pendingDestroy, blockingIfInModule),
  missingOutput,
  missingProducer,
  moduleRef,
]
