import { RE2JS } from 're2js'
import { parseConstraint, satisfies } from '../constraint'
import type { Pin } from './pin'

/** Whether whatever installs the binary takes the newest release that fits, so that the stack upgrades by itself. */
export function isFloating({ kind, version, spec, resolvedBy }: Pin): boolean {
  if (version || !spec) return false
  if (kind === 'constraint') return resolvedBy !== undefined
  return kind !== 'terraform-binary' && !/^(min-required|system|ref:|path:)/.test(spec)
}

/** What a pin such as `1.5`, `1.5.x`, `~1.5.0`, `latest:^1.5` or `~> 1.5` narrows the choice to. */
export function releasesAdmittedBy(spec: string | null): (version: string) => boolean {
  if (!spec) return () => true
  // setup-terraform and setup-opentofu take npm's ranges.
  const series =
    /^(?:prefix:|[v~])?(\d+(?:\.\d+)?)(?:\.[xX*])*$/.exec(spec) ??
    /^~(\d+\.\d+)\.\d+$/.exec(spec) ??
    /^\^(0\.\d+|\d+)/.exec(spec)
  if (series) return (version) => version.startsWith(`${series[1]}.`)
  if (spec.startsWith('latest:')) {
    try {
      const pattern = RE2JS.compile(spec.slice('latest:'.length))
      return (version) => pattern.matcher(version).find()
    } catch {
      return () => true
    }
  }
  return parseConstraint(spec) ? (version) => satisfies(version, spec) : () => true
}
