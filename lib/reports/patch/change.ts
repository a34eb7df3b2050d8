import type { StackFacts } from '@/lib/analysis'
import type { StackCode } from '@/lib/fleet/model'
import type { Release } from '@/lib/terraform/version'
import type { Checkout } from './checkout'
import type { Splice } from './source-file'

/** One stack on its way to one release. */
export interface StackToPatch {
  facts: StackFacts
  code: StackCode
  to: Release
  checkout: Checkout
}

/** An edit that would reach other stacks is safe only if the patch also holds a change of each with this claim. */
export interface Need {
  stacks: readonly StackFacts[]
  claim: string
  /** Why the edit is left out, given the names of the stacks that stand in its way. */
  explain(names: string): string
}

/** What one action of a step comes to. */
export interface Change {
  splices: Splice[]
  claims?: string[]
  needs?: Need[]
  warnings?: string[]
  /** What no edit of the repo can do. */
  byHand?: string[]
}

/** The claim of a stack that the patch gives a pin of its own, so that what it inherited no longer matters. */
export const OWN_PIN = 'own pin'

export const NO_CHANGE: Change = { splices: [] }
