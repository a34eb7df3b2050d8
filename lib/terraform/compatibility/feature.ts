import type { Sourced, Span } from './span'

/** Something in a configuration that not every release takes alike. */
export interface Feature {
  what: string
  accepted: Span
  /** Releases that accept it with a warning, or that may behave differently. */
  warned?: Span
  /** Releases that may reject it, depending on values or surroundings that the code does not show. */
  doubted?: Span
  /** What to write in its place. */
  instead?: string
  /** For one that is about more than syntax: what happens on those releases, as a sentence. */
  consequence?: string
  /**
   * It is inferred, not read off the code. If the release in use treats it no better than the target does, the inference
   * is wrong or the matter is settled, so it counts only on an upgrade that crosses its boundary.
   */
  isInferred?: true
}

export type SourcedFeature = Feature & Sourced
