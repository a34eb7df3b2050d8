import type { FleetView } from '@/lib/analysis/fleet-view'
import type { StackFacts } from '@/lib/analysis/stack-facts'
import { compareText } from '@/lib/common/collections'
import { digest } from '@/lib/common/digest'
import type { ModuleUse } from '@/lib/fleet/code-view'
import { describeEvidence } from '@/lib/fleet/evidence'
import type { Validation } from '@/lib/fleet/validation'
import type { ProviderVersion } from '@/lib/terraform/provider/address'
import { formatRelease, type Release } from '@/lib/terraform/version'

export interface TagChange {
  /** Of the module call; '' for a Terragrunt source. */
  address: string
  /** Where its source is written. A local module that is called twice gives two addresses one line. */
  line: string
  tag: string
  commit: string | null
}

/** What `tfleet verify` must run to confirm one stack's upgrade. */
export interface Verification {
  /** The target, as evidence names it. */
  target: string
  /** The releases that may run it. There are several only if the stack's version is not known. */
  binaries: readonly Release[]
  /** `registry` is set if the code names one. */
  provider: (ProviderVersion & { registry?: string }) | null
  tags: TagChange[]
}

/** For an upgrade that leaves the binary as it is. */
export function ownBinaries({ versions: { effective, possible } }: StackFacts): readonly Release[] {
  return effective ? [effective] : possible
}

export function tagChange({ modules }: FleetView, { address, link, evidence }: ModuleUse, tag: string): TagChange {
  return { address, line: describeEvidence(evidence), tag, commit: modules.tagOf(link.repo, tag)?.commit ?? null }
}

export function digestOfChanges({ tags }: Verification): string {
  return digest(JSON.stringify(tags.map(({ address, tag, commit }) => [address, tag, commit])))
}

export interface ValidationStanding {
  /** The latest answer for this code. A run that gave none counts only if there is no other. */
  current: Validation | null
  /** The latest answer for this target, if the code or the stack's binary has changed since. */
  lapsed: Validation | null
}

export function standingOf({ stack }: StackFacts, verificationOf: () => Verification): ValidationStanding {
  if (!stack.validations) return { current: null, lapsed: null }
  const verification = verificationOf()
  const changes = digestOfChanges(verification)
  // Of two answers from the same moment, the refusal wins.
  const results = stack.validations
    .filter(({ target }) => target === verification.target)
    .sort((a, b) => Date.parse(a.verifiedAt) - Date.parse(b.verifiedAt) || compareText(a.result, b.result))
  const holding = results.filter(
    (each) =>
      each.code === stack.code?.digest &&
      each.changes === changes &&
      verification.binaries.some((release) => formatRelease(release) === each.binary),
  )
  const isAnswer = ({ result }: Validation): boolean => result !== 'inconclusive'
  const current = holding.findLast(isAnswer) ?? holding.at(-1) ?? null
  return { current, lapsed: current ? null : (results.findLast(isAnswer) ?? null) }
}
