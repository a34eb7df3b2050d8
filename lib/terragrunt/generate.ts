import { booleanOf, memberOf, textOf, Unknown } from '@/lib/hcl/values'
import { isModuleFile } from '@/lib/terraform/module/files'
import { automaticAmong } from '@/lib/terraform/module/variable-files'
import type { ConfigFile } from './config-file'
import { type Place, reportFaults } from './context'

/** Stands in generated text for each piece that could not be worked out. It evaluates to an unknown again. */
export const UNKNOWN_PIECE = 'a_terragrunt_value'
const STATEMENT = new RegExp(`^([ \\t]*${UNKNOWN_PIECE})+(?![ \\t]*[=,:])`, 'm')
const CONSTRAINT = new RegExp(
  `\\brequired_version[ \\t]*=[ \\t]*("[^"\\n]*${UNKNOWN_PIECE}[^"\\n]*"|${UNKNOWN_PIECE})`,
  'm',
)

export interface GeneratedFile extends Place {
  name: string
  text: string
  /** The first piece that could not be worked out. */
  unknown: Unknown | null
  keepsExisting: boolean
  /** The file of the repo that it is a copy of, as with `contents = file(…)`. */
  copyOf: string | null
}

export function generatedFiles(unit: ConfigFile): GeneratedFile[] {
  return [...unit.merged('generate').values()].flatMap(({ file, line, value }): GeneratedFile[] => {
    if (booleanOf(memberOf(value, 'disable'))) return []
    const [path, contents] = [memberOf(value, 'path'), memberOf(value, 'contents')]
    if (path instanceof Unknown) {
      unit.context.report({ file, line, message: `a generate block is not known: ${path.reason}` })
      return []
    }
    const name = (textOf(path) ?? '').replace(/^\.\//, '')
    const isRead = isModuleFile(name) || automaticAmong([name]).length > 0
    if (isRead)
      reportFaults(unit.context, { file, line }, contents, memberOf(value, 'disable'), memberOf(value, 'if_exists'))
    const unknown = contents instanceof Unknown ? contents : null
    const text = unknown ? fillUnknown(unknown.knownParts) : (textOf(contents) ?? '')
    const copyOf = unit.context.filesRead?.get(text) ?? null
    return [{ file, line, name, text, unknown, copyOf, keepsExisting: memberOf(value, 'if_exists') === 'skip' }]
  })
}

function fillUnknown(knownParts: readonly string[]): string {
  return knownParts.reduce((text, part) => {
    const line = text.slice(text.lastIndexOf('\n') + 1)
    const isInsideQuotes = (line.replace(/\\./g, '').split('"').length - 1) % 2 === 1
    return text + (isInsideQuotes ? `\${${UNKNOWN_PIECE}}` : UNKNOWN_PIECE) + part
  })
}

/** Whether an unknown piece stands where it could be a whole block or a version constraint. */
export function hidesDeclarations({ text, unknown }: GeneratedFile): boolean {
  return unknown !== null && (STATEMENT.test(text) || CONSTRAINT.test(text))
}

/** For what a piece of generated text left unknown: why that piece is. */
export function reasonBehind(reason: string, generated: readonly GeneratedFile[]): string {
  if (!reason.includes(UNKNOWN_PIECE)) return reason
  const withReads = generated.filter(({ text }) => text.includes('terraform_remote_state'))
  return [...withReads, ...generated].find(({ unknown }) => unknown)?.unknown?.reason ?? reason
}

/** The text without those pieces, which would only be syntax errors or constraints that nothing meets. */
export function readableText({ text, unknown }: GeneratedFile): string {
  if (!unknown) return text
  return text.replace(new RegExp(STATEMENT, 'gm'), '').replace(new RegExp(CONSTRAINT, 'gm'), '')
}
