import { admitsProvider } from '@/lib/terraform/provider/constraint'
import { pendingDestroy } from '../../binary/rules/pending-destroy'
import { refusedMoves } from '../../binary/rules/refused-moves'
import { staleSource } from '../../binary/rules/stale-source'
import { strandedObjects } from '../../binary/rules/stranded-objects'
import { lockedProvider } from '../../rules/locked-provider'
import { missingOutput } from '../../rules/missing-output'
import { missingProducer } from '../../rules/missing-producer'
import { missingRef } from '../../rules/missing-ref'
import { moduleCall } from '../../rules/module-call'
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
import type { ProviderRule } from '../upgrade'
import { providerBinary } from './provider-binary'
import { providerConstraint } from './provider-constraint'
import { providerGuide } from './provider-guide'
import { providerSchema } from './provider-schema'
import { providerState } from './provider-state'
import { providerTagJump } from './tag-jump'

export const OWN_RULES: readonly ProviderRule[] = [
  providerBinary,
  providerConstraint,
  providerSchema,
  providerState,
  providerGuide,
]

/** A lock file that lags behind constraints which admit the target is an upgrade that is half made. */
const otherConflicts: ProviderRule = {
  ...providerConflict,
  check({ code, to, source, version, use, hasReachedTarget }) {
    if (!code) return []
    const isHalfMade = !hasReachedTarget && !!use?.constraints.every((text) => admitsProvider(text, version))
    return providerConflictsIn(code, to)
      .filter((conflict) => conflict.source !== source || conflict.kind !== 'lock' || !isHalfMade)
      .map((conflict) => findingOfConflict(code, conflict))
  },
}

/** Findings of one severity are shown in this order. */
export const PROVIDER_RULES: readonly ProviderRule[] = [
  brokenReadToday,
  ...OWN_RULES,
  validation,
  otherConflicts,
  lockedProvider,
  missingRef,
  moduleCall,
  asOfToday(strandedObjects),
  asOfToday(refusedMoves),
  noCode,
  noState,
  unreadableState,
  unreadableCode,
  unreadModule,
  sharedState,
  asOfToday(staleSource),
  asOfToday(pendingDestroy),
  missingOutput,
  missingProducer,
  providerTagJump,
  moduleRef,
]
