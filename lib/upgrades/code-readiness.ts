import type { FleetView } from '@/lib/analysis/fleet-view'
import { unique } from '@/lib/common/collections'
import { listOf, plural } from '@/lib/common/text'
import type { Finding } from './finding'
import type { StackAssessment } from './judge'

const MAX_BUCKETS = 3

export interface CodeReadiness {
  /** "Code is ready in 92 stacks; add the bucket to check reads and destroys." */
  headline: string
  /** How to do that, if the code names its buckets. */
  advice: string
}

/** What to lead with when no bucket was scanned, since no stack can be `ready` then. Null if one was. */
export function codeReadiness(view: FleetView, stacks: readonly StackAssessment[]): CodeReadiness | null {
  if (view.hasBucket || stacks.length === 0) return null
  const ready = stacks.filter(({ codeVerdict }) => codeVerdict === 'ready').length
  const buckets = unique(stacks.flatMap(({ facts }) => facts.stack.location?.bucket ?? []))
  const options = buckets.map((bucket) => `\`--state s3://${bucket}\``)
  return {
    headline: `Code is ready in ${plural(ready, 'stack')}; add the bucket to check reads and destroys.`,
    advice: `${options.length > 0 ? `Add ${listOf(options, MAX_BUCKETS)}, or let` : 'Let'} \`tfleet init\` draft a tfleet.yaml.`,
  }
}

/** With no bucket, the gaps about states are said once, in the headline, and the code's verdict stands for the stack. */
export function isSaidOnce({ hasBucket }: FleetView, { isAboutState }: Finding): boolean {
  return !hasBucket && isAboutState
}
