import { opaque } from '../operators'
import type { Scope } from '../scope'
import { concatenate, itemsOf, unified, Unknown, type Value } from '../values'
import { type FunctionTable, graphemes, integer, list, ofText, reject, shallow, strict, text } from './arguments'
import { format } from './format'
import { findMatches, replaceMatches } from './regex'

function join([separator, ...lists]: Value[], scope: Scope): Value {
  const between = text(separator)
  const pieces = lists.flatMap(list).flatMap((item, index) => {
    const piece = item instanceof Unknown ? item : text(item)
    scope.budget.findUnknown([between, ...(piece instanceof Unknown ? [[...piece.knownParts]] : [piece])])
    return index === 0 ? [piece] : [between, piece]
  })
  return concatenate(pieces)
}

function replace(args: Value[], scope: Scope): Value {
  const [subject, search, replacement] = [text(args[0]), text(args[1]), text(args[2])]
  if (search.length > 1 && search.startsWith('/') && search.endsWith('/')) {
    return replaceMatches(search.slice(1, -1), subject, replacement, scope)
  }
  const pieces = search === '' ? ['', ...subject, ''] : subject.split(search)
  scope.budget.spendOnText(pieces.length * replacement.length)
  return pieces.join(replacement)
}

function formatList([specification = null, ...args]: Value[], scope: Scope): Value {
  const lengths = new Set(args.flatMap((arg) => itemsOf(arg)?.length ?? []))
  if (lengths.size > 1) reject('the lists differ in length')
  const [length = 1] = lengths
  return Array.from({ length }, (_, index) => {
    const row = args.map((arg) => (itemsOf(arg) ? (list(arg)[index] ?? null) : arg))
    return format([specification, ...row], scope)
  })
}

function substring([subject, offset, length]: Value[]): Value {
  const rest = graphemes(text(subject)).slice(integer(offset))
  return (integer(length) < 0 ? rest : rest.slice(0, integer(length))).join('')
}

function trim(subject: string, cutset: string): string {
  const characters = [...subject]
  const cut = new Set(cutset)
  const isKept = (character: string): boolean => !cut.has(character)
  return characters.slice(characters.findIndex(isKept), characters.findLastIndex(isKept) + 1).join('')
}

/** Go changes case letter by letter, and leaves alone a letter such as ß that would become two. */
function mapLetters(subject: string, change: (letter: string) => string): string {
  return subject.replace(/[ -~]+|./gsu, (run) => (change(run).length === run.length ? change(run) : run))
}

function chomp(subject: string): string {
  let end = subject.length
  while (subject[end - 1] === '\n' || subject[end - 1] === '\r') end--
  return subject.slice(0, end)
}

function indent([spaces, subject]: Value[], scope: Scope): Value {
  const lines = text(subject).split('\n')
  const width = Math.max(0, integer(spaces))
  scope.budget.spendOnText(lines.length * width)
  return lines.join(`\n${' '.repeat(width)}`)
}

/** The first argument that is neither null nor empty. Unknown arguments after it do not matter. */
function coalesce(args: Value[]): Value {
  const found = unified(args).find((arg) => arg !== null && arg !== '') ?? reject('every argument is null or empty')
  return found instanceof Unknown ? opaque(found) : found
}

export const STRING_FUNCTIONS: FunctionTable = {
  chomp: ofText(chomp),
  coalesce: { needs: 'nothing', run: coalesce },
  endswith: ofText((subject, suffix) => subject.endsWith(suffix)),
  format: { needs: 'nothing', run: format },
  formatlist: shallow(formatList),
  indent: strict(indent),
  join: shallow(join),
  lower: ofText((subject) => mapLetters(subject, (letter) => letter.toLowerCase())),
  regex: strict(
    ([pattern, subject], scope) => findMatches(text(pattern), text(subject), scope)[0] ?? reject('no match'),
  ),
  regexall: strict(([pattern, subject], scope) => findMatches(text(pattern), text(subject), scope)),
  replace: strict(replace),
  split: ofText((separator, subject) => (separator === '' ? [...subject] : subject.split(separator))),
  startswith: ofText((subject, prefix) => subject.startsWith(prefix)),
  strcontains: ofText((subject, part) => subject.includes(part)),
  strrev: ofText((subject) => graphemes(subject).reverse().join('')),
  substr: strict(substring),
  title: ofText((subject) => subject.replace(/(?<![\p{L}\p{N}_])\p{L}/gu, (letter) => letter.toUpperCase())),
  trim: ofText(trim),
  trimprefix: ofText((subject, prefix) => (subject.startsWith(prefix) ? subject.slice(prefix.length) : subject)),
  trimspace: ofText((subject) => subject.trim()),
  trimsuffix: ofText((subject, suffix) =>
    suffix && subject.endsWith(suffix) ? subject.slice(0, -suffix.length) : subject,
  ),
  upper: ofText((subject) => mapLetters(subject, (letter) => letter.toUpperCase())),
}
