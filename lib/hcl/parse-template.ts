import { type Expression, literal } from './ast'
import type { Cursor } from './cursor'
import { parseExpression, parseForClause } from './parse-expression'
import { assembleTemplate, type Directive, removeIndentation, type TemplatePiece } from './template-pieces'

const PLAIN_STRING = /"[^"\\$%\n]*"/y
const QUOTED_TEXT = /[^"\\$%\n]+/y
const LINE_TEXT = /[^$%\n]*\n|[^$%\n]+/y
const HEREDOC_OPENER = /<<-?[\p{ID_Continue}-]+\r?\n/uy
const UNICODE_ESCAPE = /u[\da-fA-F]{4}|U00(0[\da-fA-F]|10)[\da-fA-F]{4}/y
const DIRECTIVE_OPENER = /%\{~?\s*(if|else|endif|for|endfor)\b/y
const ESCAPES = new Map([
  ['n', '\n'],
  ['r', '\r'],
  ['t', '\t'],
  ['"', '"'],
  ['\\', '\\'],
])

export function parseQuoted(cursor: Cursor): Expression {
  const plain = cursor.match(PLAIN_STRING)
  if (plain !== null) return literal(plain.slice(1, -1))

  const pieces: TemplatePiece[] = []
  cursor.offset++
  while (cursor.peek() !== '"') {
    if (cursor.atEnd || cursor.peek() === '\n') cursor.fail('a string is never closed')
    if (cursor.peek() === '\\') addText(pieces, parseEscape(cursor))
    else parsePiece(cursor, pieces, QUOTED_TEXT)
  }
  cursor.offset++
  return assembleTemplate(cursor, pieces)
}

export function parseHeredoc(cursor: Cursor): Expression {
  const opener = cursor.match(HEREDOC_OPENER) ?? cursor.fail('expected a heredoc marker, and no space or text after it')
  const marker = opener.replace(/^<<-?/, '').trim()
  const pieces: TemplatePiece[] = []
  for (;;) {
    if (cursor.atEnd) cursor.fail('a heredoc is never closed')
    if (cursor.peek(-1) === '\n') {
      const lineEnd = cursor.endOfLine(cursor.offset)
      if (cursor.text.slice(cursor.offset, lineEnd).trim() === marker) {
        cursor.offset = lineEnd
        break
      }
    }
    parsePiece(cursor, pieces, LINE_TEXT)
  }
  if (opener.startsWith('<<-')) removeIndentation(pieces)
  return assembleTemplate(cursor, pieces)
}

/** A template with no delimiters: a `templatefile` file, or a string in JSON syntax. */
export function parseBareTemplate(cursor: Cursor): Expression {
  const pieces: TemplatePiece[] = []
  while (!cursor.atEnd) parsePiece(cursor, pieces, LINE_TEXT)
  return assembleTemplate(cursor, pieces)
}

function parseEscape(cursor: Cursor): string {
  cursor.offset++
  const unicode = cursor.match(UNICODE_ESCAPE)
  if (unicode) return String.fromCodePoint(parseInt(unicode.slice(1), 16))
  const character = ESCAPES.get(cursor.peek()) ?? cursor.fail('invalid escape sequence in a string')
  cursor.offset++
  return character
}

/** Text pieces never span lines, because both `~` and `<<-` work line by line. */
function addText(pieces: TemplatePiece[], text: string): void {
  const last = pieces.at(-1)
  if (last?.kind === 'text' && !last.endsLine) last.text += text
  else pieces.push({ kind: 'text', text, endsLine: false })
}

function parsePiece(cursor: Cursor, pieces: TemplatePiece[], textPattern: RegExp): void {
  const text = cursor.match(textPattern)
  if (text !== null) {
    addText(pieces, text)
    const last = pieces.at(-1)
    if (last?.kind === 'text') last.endsLine = text.endsWith('\n')
  } else if (cursor.sees('$${') || cursor.sees('%%{')) {
    addText(pieces, `${cursor.peek()}{`)
    cursor.offset += 3
  } else if (cursor.sees('${') || seesDirective(cursor)) {
    pieces.push(parseSequence(cursor))
  } else {
    // Before 0.12 `%{` was plain text, as in the log format `%{User-Agent}i`.
    if (cursor.sees('%{')) cursor.noteLegacyForm()
    addText(pieces, cursor.peek())
    cursor.offset++
  }
}

function seesDirective(cursor: Cursor): boolean {
  DIRECTIVE_OPENER.lastIndex = cursor.offset
  return DIRECTIVE_OPENER.test(cursor.text)
}

function parseSequence(cursor: Cursor): TemplatePiece {
  const isInterpolation = cursor.peek() === '$'
  cursor.offset += 2
  const outer = cursor.enter(true)
  const stripsBefore = cursor.take('~')
  const directive: Directive = isInterpolation
    ? { type: 'value', expression: parseExpression(cursor) }
    : parseDirective(cursor)
  const stripsAfter = cursor.take('~')
  cursor.expect('}')
  cursor.leave(outer)
  return { kind: 'sequence', directive, stripsBefore, stripsAfter }
}

function parseDirective(cursor: Cursor): Directive {
  const type = cursor.expectIdentifier()
  if (type === 'if') return { type, condition: parseExpression(cursor) }
  if (type === 'for') return { type, clause: parseForClause(cursor) }
  if (type === 'else' || type === 'endif' || type === 'endfor') return { type }
  return cursor.fail('unknown template directive')
}
