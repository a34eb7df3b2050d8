import { type Expression, type ForClause, literal } from './ast'
import type { Cursor } from './cursor'

export type Directive =
  | { type: 'value'; expression: Expression }
  | { type: 'if'; condition: Expression }
  | { type: 'for'; clause: ForClause }
  | { type: 'else' | 'endif' | 'endfor' }

type TextPiece = { kind: 'text'; text: string; endsLine: boolean }

export type TemplatePiece =
  TextPiece | { kind: 'sequence'; directive: Directive; stripsBefore: boolean; stripsAfter: boolean }

/** `<<-` removes the indentation that all lines share. Blank lines take no part. */
export function removeIndentation(pieces: TemplatePiece[]): void {
  applyStripMarkers(pieces)
  const indented: TextPiece[] = []
  let shared = Infinity
  let startsLine = true
  for (const piece of pieces) {
    if (startsLine && piece.kind !== 'text') shared = 0
    if (startsLine && piece.kind === 'text' && !(piece.text.trim() === '' && piece.text.endsWith('\n'))) {
      shared = Math.min(shared, piece.text.length - piece.text.trimStart().length)
      indented.push(piece)
    }
    startsLine = piece.kind === 'text' && piece.text.endsWith('\n')
  }
  for (const piece of indented) piece.text = piece.text.slice(shared)
}

function applyStripMarkers(pieces: TemplatePiece[]): void {
  pieces.forEach((piece, index) => {
    if (piece.kind !== 'sequence') return
    const [before, after] = [pieces[index - 1], pieces[index + 1]]
    if (piece.stripsBefore && before?.kind === 'text') before.text = before.text.trimEnd()
    if (piece.stripsAfter && after?.kind === 'text') after.text = after.text.trimStart()
  })
}

/** Nests the flat run of text and directives into one expression. */
export function assembleTemplate(cursor: Cursor, pieces: TemplatePiece[]): Expression {
  const [first] = pieces
  if (pieces.length === 1 && first?.kind === 'sequence' && first.directive.type === 'value') {
    return { kind: 'wrapped', inner: first.directive.expression }
  }
  applyStripMarkers(pieces)
  let position = 0

  function readUntil(closers: string[]): { template: Expression; closer: string } {
    const outer = cursor.enter(cursor.newlinesAreSpace)
    const parts: Expression[] = []
    let closer = 'end'
    for (let piece = pieces[position++]; piece; piece = pieces[position++]) {
      const last = parts.at(-1)
      if (piece.kind === 'sequence') {
        const part = readDirective(piece.directive)
        if (!part) {
          closer = piece.directive.type
          break
        }
        parts.push(part)
      } else if (last?.kind === 'literal' && typeof last.value === 'string') {
        parts[parts.length - 1] = literal(last.value + piece.text)
      } else parts.push(literal(piece.text))
    }
    if (!closers.includes(closer)) cursor.fail('template directives are not balanced')
    cursor.leave(outer)
    return { template: joinParts(parts), closer }
  }

  function readDirective(directive: Directive): Expression | null {
    if (directive.type === 'value') return directive.expression
    if (directive.type === 'for') {
      return { kind: 'template-for', clause: directive.clause, body: readUntil(['endfor']).template }
    }
    if (directive.type !== 'if') return null
    const { template: whenTrue, closer } = readUntil(['else', 'endif'])
    const whenFalse = closer === 'else' ? readUntil(['endif']).template : literal('')
    return { kind: 'conditional', condition: directive.condition, whenTrue, whenFalse }
  }

  return readUntil(['end']).template
}

function joinParts(parts: Expression[]): Expression {
  const [first = literal('')] = parts
  const isPlainText = parts.length <= 1 && first.kind === 'literal' && typeof first.value === 'string'
  return isPlainText ? first : { kind: 'template', parts }
}
