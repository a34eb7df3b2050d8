import type { ReadRule } from '@/lib/terraform/compatibility/state-reads'
import type { ReadFailure, StateFeatures } from './state-features'

/** Why a read may fail although it is not known to. */
export type ReadDoubt =
  /** The producer's state was not read. */
  | { because: 'unread-state' }
  /** The producer's unread code could write a state on which it fails. */
  | { because: 'unread-code'; failure: ReadFailure }
  /** What is unknown about the producer could make the reader's new release fail. */
  | { because: 'unknown-producer'; rule: ReadRule }
  /** Some of the releases that the reader may be running fail on this state. */
  | { because: 'reader-version'; state: StateFeatures }
  /** Without an `encryption` block, the key can come only from `TF_ENCRYPTION`, which no scan sees. */
  | { because: 'encryption-key' }

/** Doubts are kept beside a failure, since the failure may be waived while they are not. */
export interface ReadOutcome {
  failure: ReadFailure | null
  doubts: readonly ReadDoubt[]
}

export type EdgeStatus = 'ok' | 'broken' | 'unknown'

export function doubtOf<Because extends ReadDoubt['because']>(
  { doubts }: ReadOutcome,
  because: Because,
): Extract<ReadDoubt, { because: Because }> | undefined {
  return doubts.find((doubt): doubt is Extract<ReadDoubt, { because: Because }> => doubt.because === because)
}

/** The failure if the producer's unread code holds the worst that it can. */
export function worstFailureOf(outcome: ReadOutcome): ReadFailure | null {
  return doubtOf(outcome, 'unread-code')?.failure ?? outcome.failure
}
