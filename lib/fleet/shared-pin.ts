import { parentPath } from '@/lib/terraform/file-tree'
import { otherJobPins, type Pin } from '@/lib/terraform/pins/pin'
import type { Place, StackCode } from './model'

/** Stacks with equal keys change their binary together. A key may well belong to one stack only. */
export interface SharedPin {
  key: string
  place: Place
}

/** The lines that choose a stack's binary, where they cannot be overridden for this stack alone. */
export function sharedPinsOf(code: StackCode): SharedPin[] {
  const { repo, path, variant, declaredAt, pin, pinConflicts } = code
  if (!pin || pin.module || pin.kind === 'config') return []
  const byLine = [...(isSharedByLine(pin, path) ? [pin] : []), ...otherJobPins(pin, pinConflicts)]
    .flatMap((each) => each.lines ?? [each])
    .map(({ file, line }) => ({ key: `${repo}\n${file}:${line}`, place: { file, line } }))
  if (isSharedByLine(pin, path) || !isSharedByFolder(pin) || (variant === null && !declaredAt)) return byLine
  const folder = declaredAt ? parentPath(declaredAt.file) : path
  return [{ key: `${repo}\n${folder}/`, place: { file: pin.file, line: pin.line } }, ...byLine]
}

function isSharedByLine(pin: Pin, path: string): boolean {
  if (pin.kind === 'ci' || pin.kind === 'build-file' || pin.generates) return true
  // A unit can override an inherited `terraform_version_constraint`, but not a `required_version`.
  return pin.kind === 'constraint' && isSharedByFolder(pin) && parentPath(pin.file) !== path && !pin.isTerragrunts
}

function isSharedByFolder({ kind, version, resolvedBy }: Pin): boolean {
  // Each project can be given a `terraform_version` of its own.
  if (kind === 'atlantis' || resolvedBy === 'atlantis') return false
  return kind !== 'constraint' || !!version || !!resolvedBy
}
