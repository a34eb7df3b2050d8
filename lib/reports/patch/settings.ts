import { childPath } from '@/lib/terraform/file-tree'
import type { StackToPatch } from './change'
import type { SourceFile } from './source-file'

/** The unit's own terragrunt.hcl, where a setting overrides that of an included file. Null if it has none to itself. */
export function ownUnitFile({ code, checkout }: StackToPatch): SourceFile | null {
  const path = childPath(code.path, 'terragrunt.hcl')
  if (code.variant !== null || code.declaredAt || checkout.tree.kind(path) !== 'file') return null
  // Units further down may include it.
  if (checkout.realPath(path) !== path || checkout.stacksUnder(code.path).length > 1) return null
  return checkout.open(path)
}

/** The text between the quotes of `NAME = "…"`, also in JSON and inside another string, and not in a comment. */
export function quotedSetting(name: string): RegExp {
  return new RegExp(String.raw`^(?:(?!//)[^#\n])*?\b${name}"?\s*[=:]\s*\\?"([^"$\n]*?)\\?"`, 'm')
}
