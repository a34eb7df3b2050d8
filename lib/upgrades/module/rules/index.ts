import { isBehind } from '@/lib/analysis/replays'
import { wrongCallsIn } from '@/lib/analysis/wrong-calls'
import { brokenRead } from '../../binary/rules/broken-read'
import { pendingDestroy } from '../../binary/rules/pending-destroy'
import { refusedMoves } from '../../binary/rules/refused-moves'
import { staleSource } from '../../binary/rules/stale-source'
import { strandedObjects } from '../../binary/rules/stranded-objects'
import { type BinaryRule, binaryUpgradeOf } from '../../binary/upgrade'
import type { FindingDraft } from '../../rule'
import { missingRef } from '../../rules/missing-ref'
import { findingsOfWrongCalls, moduleCall } from '../../rules/module-call'
import { moduleRef } from '../../rules/module-ref'
import { noCode } from '../../rules/no-code'
import { noState } from '../../rules/no-state'
import { sharedState } from '../../rules/shared-state'
import { unreadModule } from '../../rules/unread-module'
import { unreadableCode } from '../../rules/unreadable-code'
import { unreadableState } from '../../rules/unreadable-state'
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

/** A rule of binary targets, asked about the stack's code and binary as they are. */
function asOfToday(
  rule: BinaryRule,
  adjust = (finding: FindingDraft, _: ModuleUpgrade): FindingDraft => finding,
): ModuleRule {
  return {
    ...rule,
    check: (upgrade) =>
      rule.check(binaryUpgradeOf(upgrade.view, upgrade.facts, upgrade.to)).map((found) => adjust(found, upgrade)),
  }
}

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

/** A stack that cannot read a state cannot plan. That another cannot read this one's is no obstacle to a new tag. */
function blockingIfReader(finding: FindingDraft, { facts }: ModuleUpgrade): FindingDraft {
  const isReader = [...facts.producers, facts.selfRead].some(
    (read) => read?.today.failure && finding.related?.includes(read.producer.id),
  )
  return isReader ? finding : { ...finding, severity: 'warning' }
}

const otherWrongCalls: ModuleRule = {
  ...moduleCall,
  check: ({ code, jumps }) =>
    code ? findingsOfWrongCalls(wrongCallsIn(code).filter((fault) => !isExplainedBy(jumps, fault))) : [],
}

/** Findings of one severity are shown in this order. */
export const MODULE_RULES: readonly ModuleRule[] = [
  asOfToday(brokenRead, blockingIfReader),
  ...OWN_RULES,
  missingRef,
  otherWrongCalls,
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
  moduleRef,
]
