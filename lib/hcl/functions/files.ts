import { posix } from 'node:path'
import { evaluate } from '../evaluate'
import { parseTemplateText } from '../parse'
import type { Functions, Scope } from '../scope'
import { failure, HclSet, Unknown, type Value } from '../values'
import { type FunctionTable, object, ofText, shallow, text } from './arguments'
import { globMatcher } from './regex'

/** The files that an expression may see. Paths are as written in the code. */
export interface FileAccess {
  absolute(path: string): string
  read(path: string): string | Unknown
  exists(path: string): boolean | Unknown
  /** Every file below a folder, relative to it. */
  filesUnder(path: string): string[] | Unknown
}

function render(template: string | Unknown, variables: Value | undefined, scope: Scope): Value {
  if (template instanceof Unknown) return template
  scope.budget.spendOnText(template.length)
  const { expression, error } = parseTemplateText(template)
  if (error) return failure(`line ${error.line} of a template: ${error.message}`)
  const names = object(variables)
  const lookup = (name: string): Value =>
    names.has(name) ? (names.get(name) ?? null) : failure(`the template is not given "${name}"`)
  return evaluate(expression, { ...scope, lookup })
}

export const PATH_FUNCTIONS: FunctionTable = {
  basename: ofText((path) => posix.basename(path) || (path ? '/' : '.')),
  dirname: ofText((path) => posix.normalize(path.slice(0, path.lastIndexOf('/') + 1)).replace(/(?<=.)\/$/, '')),
  pathexpand: ofText((path) => (path.startsWith('~') ? new Unknown('the home folder is not known') : path)),
  templatestring: shallow(([template, variables], scope) => render(text(template), variables, scope)),
}

export function fileFunctions(files: FileAccess): Functions {
  const table: FunctionTable = {
    abspath: ofText((path) => files.absolute(path)),
    file: ofText((path) => files.read(path)),
    filebase64: ofText((path) => {
      const content = files.read(path)
      if (content instanceof Unknown) return content
      return content.includes('\uFFFD') ? new Unknown('the file is not text') : Buffer.from(content).toString('base64')
    }),
    fileexists: ofText((path) => files.exists(path)),
    fileset: ofText((path, pattern) => {
      const folder = posix.dirname(`${pattern.replace(/[*?[{\\].*/s, '')}_`)
      const names = files.filesUnder(posix.join(path, folder))
      if (names instanceof Unknown) return names
      const matches = globMatcher(posix.normalize(pattern))
      return new HclSet(names.map((name) => posix.join(folder, name)).filter(matches))
    }),
    templatefile: shallow(([path, variables], scope) => render(files.read(text(path)), variables, scope)),
  }
  return new Map(Object.entries(table))
}

export const FILE_FUNCTION_NAMES: ReadonlySet<string> = new Set([
  'abspath',
  'file',
  'filebase64',
  'fileexists',
  'fileset',
  'templatefile',
])
