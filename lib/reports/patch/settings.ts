import { childPath } from '@/lib/terraform/file-tree'
import { parseFile } from '@/lib/terraform/module/files'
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

/** What a `generate` block writes is known by the block's first line, and stands somewhere inside it. */
export function endOfItem(file: SourceFile, line: number): number {
  if (!file.path.endsWith('.hcl')) return file.startOf(line + 1)
  const { blocks, attributes } = parseFile(file.path, { text: file.text }).body
  const later = [...blocks, ...attributes].map((item) => item.line).filter((start) => start > line)
  return file.startOf(Math.min(...later))
}
