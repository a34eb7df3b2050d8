import type { FileEvidence } from '@/lib/fleet/model'
import { type FeatureId, featureOf } from '@/lib/terraform/compatibility/features'
import { formatRelease, type Release } from '@/lib/terraform/version'

/** One piece of work that clears a blocker. Findings that the same work clears have equal fixes. */
export type Fix =
  /** `to` is null when no release can read the state. */
  | { kind: 'upgrade-reader'; reader: { id: string; name: string; isPartner: boolean }; to: Release | null }
  /** `stack` is set if the file lies in that stack's own folder. */
  | { kind: 'change-constraint'; at: FileEvidence; stack: string | null }
  | { kind: 'leave-module-ref'; repo: string; ref: string | null }
  | { kind: 'release-module-ref'; repo: string; ref: string | null }
  /** `repo` is the module repo, and null for the stack's own code. */
  | { kind: 'remove-feature'; feature: FeatureId; repo: string | null }
  | { kind: 'choose-target'; release: Release; inPlaceOf: Release }
  | { kind: 'fix-refusal'; binary: string; summary: string | null }
  | { kind: 'correct-call'; at: FileEvidence }
  /** `module` is a repo, with its subfolder if it has one. */
  | {
      kind: 'adapt-callers' | 'pass-old-defaults' | 'keep-objects' | 'replace-module' | 'stop-reading-outputs'
      module: string
      tag: string
    }
  | { kind: 'apply-tags-first'; module: string; tags: string[] }
  /** `what` is "the binary" or a provider. */
  | { kind: 'upgrade-for-module'; what: string; module: string; tag: string }
  | { kind: 'release-calling-module'; module: string; called: string }
  | ProviderFix
  | { kind: 'convert-with-0.12' | 'apply-before-0.13' | 'apply-with-0.13' | 'avoid-ordering-bug' }

type ProviderFix =
  /** `module` is a repo, with its subfolder if it has one. */
  | { kind: 'upgrade-module-for-provider'; module: string; source: string; version: string }
  | { kind: 'resolve-provider-conflict' | 'fit-locked-provider'; source: string }
  /** `name` is quoted already. */
  | { kind: 'change-provider-code'; name: string }
  | { kind: 'clear-state-of-type'; type: string }
  | { kind: 'upgrade-binary-for-provider'; version: string }

/** Equal for the same work. It reads like a title, since it shows as the value of a filter. */
export function fixKey(fix: Fix): string {
  return 'at' in fix ? `${fixTitle(fix)} of \`${fix.at.repo}\`` : fixTitle(fix)
}

/** @param isShort names a module repo without its host, for a table */
export function fixTitle(fix: Fix, { isShort = false } = {}): string {
  const repoName = (repo: string): string => (isShort ? repo.replace(/^[\w-]+(\.[\w-]+)+\//, '') : repo)
  switch (fix.kind) {
    case 'upgrade-reader': {
      const { name, isPartner } = fix.reader
      const version = fix.to ? formatRelease(fix.to) : 'a release that can read it'
      return isPartner ? `Ask the partner \`${name}\` to upgrade to ${version}` : `Upgrade \`${name}\` to ${version}`
    }
    case 'change-constraint':
      return `Change the constraint in \`${fix.at.file}\``
    case 'leave-module-ref':
      return `Backport or upgrade \`${repoName(fix.repo)}\` at \`${fix.ref ?? 'its default branch'}\``
    case 'release-module-ref':
      return `Release \`${fix.ref}\` of \`${fix.repo}\`, or use another ref`
    case 'remove-feature':
      return `Remove ${featureOf(fix.feature).what}${fix.repo === null ? '' : ` from \`${fix.repo}\``}`
    case 'choose-target':
      return `Choose ${formatRelease(fix.release)} in place of ${formatRelease(fix.inPlaceOf)}`
    case 'fix-refusal':
      return `Fix what ${fix.binary} refuses${fix.summary ? `: "${fix.summary}"` : ''}`
    case 'correct-call':
      return `Correct the module call at \`${fix.at.file}:${fix.at.line}\``
    case 'adapt-callers':
      return `Adapt the callers of \`${repoName(fix.module)}\` to \`${fix.tag}\``
    case 'pass-old-defaults':
      return `Set the inputs whose defaults change in \`${repoName(fix.module)}\` at \`${fix.tag}\``
    case 'stop-reading-outputs':
      return `Stop reading the outputs that \`${repoName(fix.module)}\` lacks at \`${fix.tag}\``
    case 'replace-module':
      return `Replace \`${repoName(fix.module)}\`, which \`${fix.tag}\` lacks`
    case 'keep-objects':
      return `Keep the objects that \`${repoName(fix.module)}\` at \`${fix.tag}\` would destroy`
    case 'apply-tags-first':
      return `Apply \`${fix.tags.join('`, then `')}\` of \`${repoName(fix.module)}\` first`
    case 'upgrade-for-module':
      return `Upgrade ${fix.what} for \`${repoName(fix.module)}\` at \`${fix.tag}\``
    case 'release-calling-module':
      return `Release a tag of \`${repoName(fix.module)}\` that calls \`${repoName(fix.called)}\``
    case 'convert-with-0.12':
      return 'Convert the code with 0.12 and apply'
    case 'apply-before-0.13':
      return 'Apply with 0.12 before the upgrade'
    case 'apply-with-0.13':
      return 'Apply once with 0.13'
    case 'avoid-ordering-bug':
      return 'Use 1.2.6 or later'
    case 'upgrade-module-for-provider':
      return `Upgrade \`${repoName(fix.module)}\` to a tag that works with \`${fix.source}\` ${fix.version}`
    case 'resolve-provider-conflict':
      return `Make the constraints on \`${fix.source}\` and the lock file agree`
    case 'fit-locked-provider':
      return `Make the code fit the locked version of \`${fix.source}\``
    case 'change-provider-code':
      return `Change the use of ${fix.name}`
    case 'clear-state-of-type':
      return `Remove \`${fix.type}\` from the state`
    case 'upgrade-binary-for-provider':
      return `Upgrade the binary to ${fix.version} or later`
  }
}

/** The stack that the work is done on, if it is one stack. */
export function stackOfFix(fix: Fix): string | null {
  if (fix.kind === 'upgrade-reader') return fix.reader.isPartner ? null : fix.reader.id
  return fix.kind === 'change-constraint' ? fix.stack : null
}
