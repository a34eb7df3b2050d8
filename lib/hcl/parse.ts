import { savingFault } from '@/lib/common/text'
import { type Block, type Body, type Expression, type HclFile, literalText, type SyntaxProblem } from './ast'
import { Cursor, ParseError } from './cursor'
import { LIMITS } from './limits'
import { parseExpression } from './parse-expression'
import { parseBareTemplate, parseQuoted } from './parse-template'

const LEGACY_KEY_REST = /\.[\w.-]+/y
const TOP_LEVEL_ITEM = /\n(?=[A-Za-z_][\w-]*[ \t]*[={"A-Za-z_])/g

/**
 * Parses native syntax, including the forms of Terraform 0.11. It never throws: after an error it keeps
 * what it has read and resumes at the next item that starts in the first column.
 */
export function parseHcl(text: string): HclFile {
  const cursor = new Cursor(text)
  const file: HclFile = { body: { attributes: [], blocks: [] }, errors: [], legacyLines: cursor.legacyLines }
  const fault = savingFault(text)
  if (fault) return { ...file, errors: [{ message: fault, line: 1 }] }
  while (!cursor.atEnd && file.errors.length < LIMITS.errorsPerFile) {
    let start = cursor.offset
    try {
      cursor.skipSpace(true)
      start = cursor.offset
      if (!cursor.atEnd) parseItem(cursor, file.body)
    } catch (error) {
      if (!(error instanceof ParseError)) throw error
      // Running off the end means that something was left open and swallowed the items after it.
      const faultAt = error.offset >= text.length ? start : error.offset
      file.errors.push({ message: error.message, line: cursor.lineAt(faultAt) })
      resumeAfter(cursor, Math.max(start, faultAt - 1), file.body)
    }
  }
  return file
}

function resumeAfter(cursor: Cursor, offset: number, body: Body): void {
  TOP_LEVEL_ITEM.lastIndex = offset
  cursor.offset = TOP_LEVEL_ITEM.test(cursor.text) ? TOP_LEVEL_ITEM.lastIndex : cursor.text.length
  cursor.depth = 0
  cursor.newlinesAreSpace = false
  for (let open: Body | undefined = body; open; open = open.blocks.at(-1)?.body) {
    open.blocks = open.blocks.filter((block) => block.start < cursor.offset)
    open.attributes = open.attributes.filter((attribute) => attribute.start < cursor.offset)
  }
}

function parseItem(cursor: Cursor, body: Body): void {
  const start = cursor.offset
  const line = cursor.lineAt(start)
  const name = parseItemName(cursor)
  if (cursor.take('=')) {
    cursor.skipSpace()
    const valueStart = cursor.offset
    const value = parseExpression(cursor)
    body.attributes.push({ name, value, line, start: valueStart, end: cursor.offset })
  } else {
    const block: Block = { type: name, labels: parseLabels(cursor), body: { attributes: [], blocks: [] }, line, start }
    body.blocks.push(block)
    parseBlockBody(cursor, block.body)
  }
  cursor.skipSpace()
  if (cursor.atEnd || cursor.peek() === '\n' || cursor.peek() === '}') return
  // 0.11 let items share a line, with or without commas.
  cursor.noteLegacyForm()
  cursor.take(',')
}

function parseItemName(cursor: Cursor): string {
  if (cursor.peek() === '"') {
    cursor.noteLegacyForm()
    return parseQuotedName(cursor)
  }
  const name = cursor.identifier() ?? cursor.fail('expected an argument or a block')
  const rest = cursor.peek() === '.' ? cursor.match(LEGACY_KEY_REST) : null
  if (rest === null) return name
  cursor.noteLegacyForm()
  return name + rest
}

function parseQuotedName(cursor: Cursor): string {
  const start = cursor.offset
  return literalText(parseQuoted(cursor)) ?? cursor.text.slice(start + 1, cursor.offset - 1)
}

function parseLabels(cursor: Cursor): string[] {
  const labels: string[] = []
  while (!cursor.take('{')) {
    if (cursor.peek() === '"') labels.push(parseQuotedName(cursor))
    else if (cursor.skipSpace(true) && cursor.peek() === '{') cursor.noteLegacyForm()
    else if (cursor.text.charAt(cursor.offset - 1) === '\n') cursor.fail('expected "=" or "{"')
    else labels.push(cursor.identifier() ?? cursor.fail('expected "=" or "{"'))
  }
  return labels
}

function parseBlockBody(cursor: Cursor, body: Body): void {
  const outer = cursor.enter(false)
  const opensLine = cursor.skipSpace(true)
  let endsLine = opensLine
  while (cursor.peek() !== '}') {
    if (cursor.atEnd) cursor.fail('a block is never closed')
    parseItem(cursor, body)
    endsLine = cursor.skipSpace(true)
  }
  // From 0.12 either both braces have their lines to themselves, or the block is one line with one argument.
  if (opensLine !== endsLine || (!opensLine && (body.blocks.length > 0 || body.attributes.length > 1)))
    cursor.noteLegacyForm()
  cursor.offset++
  cursor.leave(outer)
}

export type Parsed = { expression: Expression; error?: undefined } | { expression?: undefined; error: SyntaxProblem }

function parseWhole(text: string, parse: (cursor: Cursor) => Expression): Parsed {
  const cursor = new Cursor(text)
  try {
    const expression = parse(cursor)
    cursor.skipSpace(true)
    if (!cursor.atEnd) cursor.fail('unexpected text after the expression')
    return { expression }
  } catch (error) {
    if (!(error instanceof ParseError)) throw error
    return { error: { message: error.message, line: cursor.lineAt(error.offset) } }
  }
}

export function parseExpressionText(text: string): Parsed {
  return parseWhole(text, parseExpression)
}

export function parseTemplateText(text: string): Parsed {
  return parseWhole(text, parseBareTemplate)
}
