import type { RuleId } from '@/lib/config/rule-ids'
import type { Evidence } from '@/lib/fleet/model'
import type { Fix } from './fix'
import type { Severity } from './verdicts'

/** In `message` and `remedy`, code and names may stand between backticks. */
export interface Finding {
  rule: RuleId
  severity: Severity
  /** It is a gap about a state that was not read, or a version that is not known. */
  isAboutState: boolean
  message: string
  remedy: string
  /** Ids of stacks, or `partner:NAME`. */
  related: string[]
  /** The objects that would be lost. */
  addresses: string[]
  evidence: Evidence[]
  fix: Fix | null
  /** A waived finding counts as a note. This holds the severity that it would have. */
  waived: { severity: Severity; reason: string; expires: string | null } | null
}
