import { lockedProvider } from '../../rules/locked-provider'
import { missingOutput } from '../../rules/missing-output'
import { missingProducer } from '../../rules/missing-producer'
import { missingRef } from '../../rules/missing-ref'
import { moduleCall } from '../../rules/module-call'
import { moduleRef } from '../../rules/module-ref'
import { noCode } from '../../rules/no-code'
import { noState } from '../../rules/no-state'
import { pinConflict } from '../../rules/pin-conflict'
import { providerConflict } from '../../rules/provider-conflict'
import { sharedState } from '../../rules/shared-state'
import { unreadModule } from '../../rules/unread-module'
import { unreadableCode } from '../../rules/unreadable-code'
import { unreadableState } from '../../rules/unreadable-state'
import { validation } from '../../rules/validation'
import type { BinaryRule } from '../upgrade'
import { bothTools } from './both-tools'
import { brokenRead } from './broken-read'
import { dependencyOutputs } from './dependency-outputs'
import { dormantState } from './dormant-state'
import { encryptionKey } from './encryption-key'
import { floatingVersion } from './floating-version'
import { language } from './language'
import { legacyProviders } from './legacy-providers'
import { newerTarget } from './newer-target'
import { outsideReaders } from './outside-readers'
import { ownState } from './own-state'
import { pendingDestroy } from './pending-destroy'
import { pinDrift } from './pin-drift'
import { producerUnreadable } from './producer-unreadable'
import { readerBreaks } from './reader-breaks'
import { readerMayBreak } from './reader-may-break'
import { refusedMoves } from './refused-moves'
import { requiredStop } from './required-stop'
import { requiredVersion } from './required-version'
import { staleSource } from './stale-source'
import { strandedObjects } from './stranded-objects'
import { tagJump } from './tag-jump'
import { toolSwitch } from './tool-switch'
import { unboundedProvider } from './unbounded-provider'
import { unconfirmedLanguage } from './unconfirmed-language'
import { unknownProducer } from './unknown-producer'
import { unknownReader } from './unknown-reader'
import { unreadReader } from './unread-reader'
import { unresolvedRead } from './unresolved-read'

/** Findings of one severity are shown in this order. */
export const BINARY_RULES: readonly BinaryRule[] = [
  brokenRead,
  readerBreaks,
  producerUnreadable,
  dependencyOutputs,
  requiredStop,
  legacyProviders,
  missingRef,
  moduleCall,
  requiredVersion,
  language,
  validation,
  providerConflict,
  lockedProvider,
  ownState,
  strandedObjects,
  refusedMoves,
  noCode,
  noState,
  unreadableState,
  unreadableCode,
  unreadModule,
  unconfirmedLanguage,
  readerMayBreak,
  unknownReader,
  unreadReader,
  unknownProducer,
  unresolvedRead,
  encryptionKey,
  outsideReaders,
  pinConflict,
  sharedState,
  staleSource,
  pendingDestroy,
  missingOutput,
  missingProducer,
  tagJump,
  moduleRef,
  pinDrift,
  floatingVersion,
  dormantState,
  unboundedProvider,
  toolSwitch,
  bothTools,
  newerTarget,
]

/** The other rules never give a gap, so they are skipped to save working out their remedies. */
export const RULES_WITH_GAPS: readonly BinaryRule[] = BINARY_RULES.filter(({ findsGaps }) => findsGaps)
