import { parentPath } from '@/lib/terraform/file-tree'
import type { Place, StackCode } from './model'

/**
 * The line that chooses a stack's binary, where it cannot be overridden for this stack alone. Stacks with equal keys
 * change their binary together. A key may well belong to one stack only.
 */
export function sharedPinOf({ repo, path, variant, declaredAt, pin }: StackCode): { key: string; place: Place } | null {
  if (!pin || pin.module || pin.kind === 'config') return null
  const place = { file: pin.file, line: pin.line }
  const byLine = ({ file, line }: Place): { key: string; place: Place } => ({
    key: `${repo}\n${file}:${line}`,
    place: { file, line },
  })

  // Of the lines of several jobs, the first is the one that most folders have in common.
  if (pin.kind === 'ci' || pin.kind === 'build-file' || pin.generates) return byLine(pin.lines?.[0] ?? place)
  // Each project can be given a `terraform_version` of its own.
  if (pin.kind === 'atlantis' || pin.resolvedBy === 'atlantis') return null
  if (pin.kind === 'constraint') {
    if (!pin.version && !pin.resolvedBy) return null
    // A unit can override an inherited `terraform_version_constraint`, but not a `required_version`.
    if (parentPath(pin.file) !== path && !pin.isTerragrunts) return byLine(place)
  }
  if (variant === null && !declaredAt) return null
  return { key: `${repo}\n${declaredAt ? parentPath(declaredAt.file) : path}/`, place }
}
