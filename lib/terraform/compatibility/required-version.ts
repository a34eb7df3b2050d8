import { cached } from '@/lib/common/collections'
import { parseConstraint, satisfies } from '../constraint'
import { isAtLeast, type Release } from '../version'
import { holds } from './boundaries'

export type ConstraintResult = 'satisfied' | 'unsatisfied' | 'invalid'

/** A fleet asks this thousands of times about a few constraints. */
const results = new Map<Release, Map<string, ConstraintResult>>()

/** What `init` makes of a `required_version` in the named file. */
export function checkRequiredVersion(constraint: string, binary: Release, file = 'main.tf'): ConstraintResult {
  if (holds('ignoresTerraformConstraint', binary) && /\.tf(\.json)?$/.test(file)) return 'satisfied'
  const known = cached(results, binary, () => new Map())
  return cached(known, constraint, () => judge(constraint, binary))
}

function judge(constraint: string, binary: Release): ConstraintResult {
  if (constraint === '' && !isAtLeast(binary.version, '0.12.0')) return 'satisfied'
  const bounds = parseConstraint(constraint)
  if (!bounds) return 'invalid'
  if (bounds.some(({ version }) => version.prerelease) && holds('refusesPrereleaseConstraint', binary)) return 'invalid'
  // Terraform compares its core version, without its own pre-release label.
  return satisfies(binary.version.split('-')[0] ?? '', constraint) ? 'satisfied' : 'unsatisfied'
}
