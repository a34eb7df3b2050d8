import { type BinaryOperator, type Expression, type ForClause, literal, type ObjectItem } from './ast'
import type { Cursor } from './cursor'
import { parseHeredoc, parseQuoted } from './parse-template'

const PRECEDENCE: Record<BinaryOperator, number> = {
  '||': 1,
  '&&': 2,
  '==': 3,
  '!=': 3,
  '<': 4,
  '<=': 4,
  '>': 4,
  '>=': 4,
  '+': 5,
  '-': 5,
  '*': 6,
  '/': 6,
  '%': 6,
}
const OPERATOR = /\|\||&&|[=!<>]=|[<>+\-*/%]/y
const NUMBER = /\d+(\.\d+)?([eE][+-]?\d+)?/y
const LEGACY_HEX = /0[xX][\da-fA-F]+/y
const DIGIT_STEP = /\d[\w-]*/y
const LEGACY_DOTTED_KEY = /[A-Za-z_][\w-]*(\.[\w-]+)*\.\d[\w.-]*(?=[ \t]*=)/y
const FOR_KEYWORD = /for\s+(?=[^\s=:,\]}])/y
const KEYWORDS = new Map([
  ['true', literal(true)],
  ['false', literal(false)],
  ['null', literal(null)],
])

export function parseExpression(cursor: Cursor): Expression {
  const outer = cursor.enter(cursor.newlinesAreSpace)
  let expression = parseBinary(cursor, 1)
  if (cursor.take('?')) {
    const whenTrue = parseExpression(cursor)
    cursor.expect(':')
    expression = { kind: 'conditional', condition: expression, whenTrue, whenFalse: parseExpression(cursor) }
  }
  cursor.leave(outer)
  return expression
}

function parseBinary(cursor: Cursor, lowestPrecedence: number): Expression {
  let left = parseUnary(cursor)
  for (;;) {
    cursor.skipSpace()
    if (cursor.peek() === '\n' || cursor.peek() === ',') return left
    const start = cursor.offset
    const operator = cursor.match(OPERATOR) as BinaryOperator | null
    if (operator === null || PRECEDENCE[operator] < lowestPrecedence) {
      cursor.offset = start
      return left
    }
    left = { kind: 'binary', operator, left, right: parseBinary(cursor, PRECEDENCE[operator] + 1) }
  }
}

function parseUnary(cursor: Cursor): Expression {
  cursor.skipSpace()
  const operator = cursor.peek()
  if (operator !== '!' && operator !== '-') return parseSteps(cursor, parseTerm(cursor))
  cursor.offset++
  const outer = cursor.enter(cursor.newlinesAreSpace)
  const operand = parseUnary(cursor)
  cursor.leave(outer)
  return { kind: 'unary', operator, operand }
}

function parseSteps(cursor: Cursor, term: Expression): Expression {
  let target = term
  for (;;) {
    cursor.skipSpace()
    if (cursor.peek() === '[') target = parseBracketStep(cursor, target)
    else if (!takeDot(cursor)) return target
    else if (cursor.take('*')) target = parseAttributeSplat(cursor, target)
    else target = parseDotStep(cursor, target)
  }
}

function takeDot(cursor: Cursor): boolean {
  return cursor.peek() === '.' && !cursor.sees('...') && cursor.take('.')
}

function parseDotStep(cursor: Cursor, target: Expression): Expression {
  const digits = isDigit(cursor.peek()) ? cursor.match(DIGIT_STEP) : null
  if (digits === null) return { kind: 'attribute', target, name: cursor.expectIdentifier() }
  if (/^\d+$/.test(digits)) return { kind: 'index', target, key: literal(Number(digits)) }
  cursor.noteLegacyForm()
  return { kind: 'attribute', target, name: digits }
}

/** `a.*.b` takes only the dotted steps after it, where `a[*].b` takes every step. */
function parseAttributeSplat(cursor: Cursor, target: Expression): Expression {
  let each: Expression = { kind: 'splat-item' }
  while (takeDot(cursor)) each = parseDotStep(cursor, each)
  return { kind: 'splat', target, each }
}

function parseBracketStep(cursor: Cursor, target: Expression): Expression {
  cursor.offset++
  const outer = cursor.enter(true)
  const key = cursor.take('*') ? null : parseExpression(cursor)
  cursor.expect(']')
  cursor.newlinesAreSpace = outer
  const step: Expression = key
    ? { kind: 'index', target, key }
    : { kind: 'splat', target, each: parseSteps(cursor, { kind: 'splat-item' }) }
  cursor.leave(outer)
  return step
}

function parseTerm(cursor: Cursor): Expression {
  const first = cursor.peek()
  if (first === '"') return parseQuoted(cursor)
  if (first === '[') return parseEnclosed(cursor, ']', parseTuple)
  if (first === '{') return parseEnclosed(cursor, '}', parseObject)
  if (first === '(') return parseEnclosed(cursor, ')', parseExpression)
  if (cursor.sees('<<')) return parseHeredoc(cursor)
  if (isDigit(first)) return parseNumber(cursor)

  let name = cursor.identifier() ?? cursor.fail('expected an expression')
  while (cursor.sees('::') && cursor.take('::')) name += `::${cursor.expectIdentifier()}`
  cursor.skipSpace()
  if (cursor.peek() === '(') return parseEnclosed(cursor, ')', () => parseCall(cursor, name))
  return KEYWORDS.get(name) ?? { kind: 'variable', name }
}

function isDigit(character: string): boolean {
  return character >= '0' && character <= '9'
}

function parseNumber(cursor: Cursor): Expression {
  const hex = cursor.match(LEGACY_HEX)
  if (hex) cursor.noteLegacyForm()
  return literal(Number(hex ?? cursor.match(NUMBER)))
}

function parseEnclosed(cursor: Cursor, closer: string, parseInside: (cursor: Cursor) => Expression): Expression {
  cursor.offset++
  const outer = cursor.newlinesAreSpace
  cursor.newlinesAreSpace = true
  const inside = parseInside(cursor)
  cursor.expect(closer)
  cursor.newlinesAreSpace = outer
  return inside
}

function parseList(cursor: Cursor, closer: string): Expression[] {
  const items: Expression[] = []
  do {
    cursor.skipSpace()
    if (cursor.peek() === closer) break
    items.push(parseExpression(cursor))
  } while (cursor.take(','))
  return items
}

function parseCall(cursor: Cursor, name: string): Expression {
  const line = cursor.lineAt(cursor.offset)
  const args = parseList(cursor, ')')
  return { kind: 'call', name, args, expandLast: cursor.take('...'), line }
}

function parseTuple(cursor: Cursor): Expression {
  cursor.skipSpace()
  if (cursor.match(FOR_KEYWORD)) return parseFor(cursor, false)
  return { kind: 'tuple', items: parseList(cursor, ']') }
}

function parseObject(cursor: Cursor): Expression {
  cursor.skipSpace()
  if (cursor.match(FOR_KEYWORD)) return parseFor(cursor, true)
  cursor.newlinesAreSpace = false
  const items: ObjectItem[] = []
  while (cursor.peek() !== '}') {
    items.push(parseObjectItem(cursor))
    const endedLine = cursor.skipSpace(true)
    const separated = cursor.take(',') || endedLine
    cursor.skipSpace(true)
    if (!separated && cursor.peek() !== '}') cursor.noteLegacyForm()
  }
  return { kind: 'object', items }
}

function parseObjectItem(cursor: Cursor): ObjectItem {
  const line = cursor.lineAt(cursor.offset)
  const key = parseObjectKey(cursor)
  cursor.skipSpace()
  if (cursor.peek() === '{') cursor.noteLegacyForm()
  else if (!cursor.take('=') && !cursor.take(':')) cursor.fail('expected "=" after an object key')
  return { key, value: parseExpression(cursor), line }
}

function parseObjectKey(cursor: Cursor): Expression {
  const dotted = cursor.match(LEGACY_DOTTED_KEY)
  if (dotted !== null) {
    cursor.noteLegacyForm()
    return literal(dotted)
  }
  const parenthesised = cursor.peek() === '('
  const key = parseExpression(cursor)
  if (parenthesised) return key
  if (key.kind === 'variable') return literal(key.name)
  return key.kind === 'literal' && key.value === null ? literal('null') : key
}

export function parseForClause(cursor: Cursor): ForClause {
  const first = cursor.expectIdentifier()
  const second = cursor.take(',') ? cursor.expectIdentifier() : null
  if (!cursor.takeKeyword('in')) cursor.fail('expected "in"')
  return { keyName: second === null ? null : first, valueName: second ?? first, collection: parseExpression(cursor) }
}

function parseFor(cursor: Cursor, yieldsObject: boolean): Expression {
  const clause = parseForClause(cursor)
  cursor.expect(':')
  const key = yieldsObject ? parseExpression(cursor) : null
  if (key) cursor.expect('=>')
  const value = parseExpression(cursor)
  const grouped = yieldsObject && cursor.take('...')
  const filter = cursor.takeKeyword('if') ? parseExpression(cursor) : null
  return { kind: 'for', clause, key, value, grouped, filter }
}
