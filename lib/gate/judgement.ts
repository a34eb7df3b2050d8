import type { RuleId } from '@/lib/config/rule-ids'
import type { FileEvidence } from '@/lib/fleet/model'
import type { SuggestedMove } from '@/lib/moves/suggest'

/** Something that the gate says of one stack. In its texts, code and names may stand between backticks. */
export interface Remark {
  /** The stack's name. One that the change deletes has the name that it had. */
  stack: string
  message: string
  remedy: string
  /** The line of a live repo to show it at. With a base revision, that is a changed line wherever one is behind it. */
  place: FileEvidence | null
}

export interface Occurrence extends Remark {
  /** The rule to waive; null when the way to accept it is another. */
  rule: RuleId | null
  /** Each reader that it breaks, or each object that it concerns. */
  details: string[]
  /** For a likely rename: the blocks to add. */
  moves?: SuggestedMove[]
  /** For lost objects: the ways to accept the loss. */
  acceptance?: { flags: string[]; removedBlocks: string[]; waiver: string | null }
}

/** Missing evidence that could hide a condition of the gate. */
export interface GateGap extends Omit<Remark, 'stack'> {
  /** Null when the cause is a source, a folder or tfleet.yaml. */
  stack: string | null
  /** The rule to waive; null when no waiver applies. */
  rule: RuleId | null
}

/** What fails nothing because only a real run can know it, such as the objects of a `for_each` over a data source. */
export interface NotChecked {
  stack: string
  reason: string
  addresses: string[]
}

/** Objects that are lost on purpose. */
export interface Accepted {
  stack: string
  by: '--accept' | 'removed'
  addresses: string[]
}

/** What the gate finds for one condition. */
export interface Judgement {
  occurrences: Occurrence[]
  gaps: GateGap[]
  warnings?: Remark[]
  notChecked?: NotChecked[]
  accepted?: Accepted[]
}

export function combined(parts: readonly Partial<Judgement>[]): Required<Judgement> {
  return {
    occurrences: parts.flatMap(({ occurrences = [] }) => occurrences),
    gaps: parts.flatMap(({ gaps = [] }) => gaps),
    warnings: parts.flatMap(({ warnings = [] }) => warnings),
    notChecked: parts.flatMap(({ notChecked = [] }) => notChecked),
    accepted: parts.flatMap(({ accepted = [] }) => accepted),
  }
}
