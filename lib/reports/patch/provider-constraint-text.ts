import { unique } from '@/lib/common/collections'
import { escapeRegExp } from '@/lib/common/text'
import type { Place } from '@/lib/fleet/model'
import { ancestry, baseName, childPath, parentPath, resolvePath } from '@/lib/terraform/file-tree'
import { isModuleFile, parseFile } from '@/lib/terraform/module/files'
import type { StackToPatch } from './change'
import { homeOf } from './checkout'
import type { SourceFile, Splice } from './source-file'
import { refuse } from './unsafe-edit'

interface Edit {
  from: string
  to: string
}

/** In a generated file's text, quotes may be escaped. */
const QUOTE = '\\\\?"'
const ASSIGNS = `(?:${QUOTE})?\\s*[=:]\\s*`
const COMMENTS = /^[ \t]*(#|\/\/).*|[ \t](#|\/\/)[^"\n]*$|^[ \t]*\/\*[^]*?\*\//gm
const NUMBER = /\d[\w.+-]*/

/**
 * The edits of one provider's constraint. Where Terragrunt generates it, its text may lie in the `generate` block, in
 * a template that the block names, or in a local.
 */
export function findProviderConstraint(
  subject: StackToPatch,
  place: Place,
  localName: string,
  edit: Edit,
): { splice: Splice; isElsewhere: boolean }[] {
  const file = subject.checkout.open(place.file)
  const isGenerated = !isModuleFile(baseName(file.path))
  const [start, end] = [file.startOf(place.line), endOfItem(file, place.line, isGenerated)]
  const declared = declarationsIn(file, start, end, localName, edit)
  if (declared.length > 0) return declared.map((splice) => ({ splice, isElsewhere: false }))
  const elsewhere = isGenerated ? sourcesOfGenerated(subject, file, file.text.slice(start, end), localName, edit) : []
  if (elsewhere.length === 1) return elsewhere.map((splice) => ({ splice, isElsewhere: true }))
  return refuse(`The constraint on \`${localName}\` at \`${place.file}:${place.line}\` is not written as plain text.`)
}

function endOfItem(file: SourceFile, line: number, isGenerated: boolean): number {
  const { blocks, attributes } = parseFile(file.path, { text: file.text }, isGenerated ? {} : undefined).body
  const later = [...blocks, ...attributes].map((item) => item.line).filter((start) => start > line)
  return file.path.endsWith('.json') ? file.text.length : file.startOf(Math.min(...later))
}

/** `aws = { version = "…" }`, `aws = "…"` and `provider "aws" { version = "…" }`, in either syntax. */
function declarationsIn(file: SourceFile, start: number, end: number, localName: string, { from, to }: Edit): Splice[] {
  const name = `(?<![\\w-])${escapeRegExp(localName)}`
  const constraint = `${QUOTE}(${escapeRegExp(from)})${QUOTE}`
  const withinBraces = '(?:[^{}]|\\{[^{}]*\\})*?'
  const version = `\\{${withinBraces}(?<![\\w-])version${ASSIGNS}`
  const pattern = `${name}(?:${ASSIGNS}|(?:${ASSIGNS}|${QUOTE}\\s*|\\s+)${version})${constraint}`
  return matchesIn(file, start, end, pattern, to)
}

function matchesIn(file: SourceFile, start: number, end: number, pattern: string, text: string): Splice[] {
  const code = file.text.slice(start, end).replace(COMMENTS, (comment) => ' '.repeat(comment.length))
  return [...code.matchAll(new RegExp(pattern, 'dg'))].flatMap(({ indices }) => {
    const [from, to] = indices?.[1] ?? []
    return from === undefined || to === undefined ? [] : [file.replace(start + from, start + to, text)]
  })
}

function sourcesOfGenerated(
  subject: StackToPatch,
  file: SourceFile,
  block: string,
  localName: string,
  edit: Edit,
): Splice[] {
  const { checkout, code } = subject
  const folders = unique([...ancestry(homeOf(code)), parentPath(file.path)])
  const named = [...block.matchAll(/[\w./-]+\.(?:tf|tftpl|tpl|tmpl)\b/g)].map(([path]) => path.replace(/^\.?\//, ''))
  const templates = folders.flatMap((folder) => named.map((path) => resolvePath(folder, path)))
  const inTemplates = unique(templates).flatMap((path) => {
    const template = path !== null && checkout.tree.kind(path) === 'file' && checkout.open(path)
    return template ? declarationsIn(template, 0, template.text.length, localName, edit) : []
  })
  if (inTemplates.length > 0) return inTemplates

  // A local is taken for the source only if the block names it and it holds the very text.
  const locals = unique([...block.matchAll(/\.([A-Za-z_][\w-]*)(?=\s*[},)\n])/g)].map(([, name = '']) => name))
  const ofProvider = locals.filter((name) => name.includes(localName))
  const candidates = ofProvider.length > 0 ? ofProvider : locals.filter((name) => /provider/.test(name))
  const numbers = { from: NUMBER.exec(edit.from)?.[0] ?? '', to: NUMBER.exec(edit.to)?.[0] ?? '' }
  const isOnlyNumber = edit.from.replace(numbers.from, numbers.to) === edit.to
  const edits = isOnlyNumber && numbers.from !== edit.from ? [edit, numbers] : [edit]
  const files = folders.flatMap((folder) =>
    checkout.tree
      .files(folder)
      .filter((name) => /^[^.].*\.(hcl|ya?ml|json)$/.test(name))
      .map((name) => checkout.open(childPath(folder, name))),
  )
  return unique(files).flatMap((each) =>
    candidates.flatMap((name) =>
      edits.flatMap(({ from, to }) => {
        const pattern = `(?<![\\w-])${escapeRegExp(name)}${ASSIGNS}["']?(${escapeRegExp(from)})(?=["']|\\s*\\n|$)`
        return matchesIn(each, 0, each.text.length, pattern, to)
      }),
    ),
  )
}
