import { posix } from 'node:path'
import { NOT_UTF8 } from '@/lib/common/text'
import { evaluate } from '../evaluate'
import { parseTemplateText } from '../parse'
import type { Functions, Scope } from '../scope'
import { failure, HclSet, Unknown, unread, type Value } from '../values'
import { type FunctionTable, object, ofText, reject, shallow, strict, text } from './arguments'
import { globMatcher } from './regex'

/** The files that an expression may see. Paths are as written in the code. */
export interface FileAccess {
  absolute(path: string): string | Unknown
  /** `file` is its path in the repo. */
  read(path: string): { file: string; content: string } | Unknown
  exists(path: string): boolean | Unknown
  /** Every file below a folder, relative to it. */
  filesUnder(path: string): string[] | Unknown
}

function readText(files: FileAccess, path: Value | undefined, { budget }: Scope): string | Unknown {
  const found = files.read(text(path))
  if (found instanceof Unknown) return found
  const { file, content } = found
  if (content.includes('\0')) return unread({ message: NOT_UTF8, place: { file, line: 1 } })
  budget.filesByText.set(content, file)
  return content
}

function render(template: string | Unknown, variables: Value | undefined, scope: Scope): Value {
  if (template instanceof Unknown) return template
  scope.budget.spendOnText(template.length)
  const { expression, error } = parseTemplateText(template)
  if (error) {
    const { line, message } = error
    const file = scope.budget.filesByText.get(template)
    return unread(
      file ? { message, place: { file, line } } : { message: `line ${line} of a template: ${message}` },
      true,
    )
  }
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
    file: strict((args, scope) =>
      args.length === 1 ? readText(files, args[0], scope) : reject('wrong number of arguments'),
    ),
    filebase64: ofText((path) => {
      const found = files.read(path)
      if (found instanceof Unknown) return found
      const { content } = found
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
    templatefile: shallow(([path, variables], scope) => render(readText(files, path, scope), variables, scope)),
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
