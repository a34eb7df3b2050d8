import { type Node, type ParseError as JsonError, parseTree, printParseErrorCode } from 'jsonc-parser'
import { NOT_UTF8, pastingHint } from '@/lib/common/text'
import { type Body, type Expression, type HclFile, literal } from './ast'
import { Cursor } from './cursor'
import { LIMITS } from './limits'
import { parseExpressionText, parseTemplateText } from './parse'

/** JSON cannot show what is a block and what is an argument, so its reader has to be told. */
export interface JsonSchema {
  labels?: number
  blocks?: Record<string, JsonSchema>
  /** Arguments whose strings hold an expression, such as an address or a type. */
  expressions?: string[]
  /** Strings are plain text, not templates. */
  literalStrings?: boolean
}

export function nestsTooDeeply(json: string): boolean {
  let depth = 0
  let inString = false
  for (let index = 0; index < json.length; index++) {
    const character = json[index]
    if (inString && character === '\\') index++
    else if (character === '"') inString = !inString
    else if (inString) continue
    else if (character === '}' || character === ']') depth = Math.max(0, depth - 1)
    else if ((character === '{' || character === '[') && ++depth > LIMITS.nesting) return true
  }
  return false
}

export function parseHclJson(text: string, schema: JsonSchema): HclFile {
  const file: HclFile = { body: { attributes: [], blocks: [] }, errors: [], legacyLines: [] }
  const cursor = new Cursor(text)
  const report = (message: string, offset: number): void => {
    if (file.errors.length < LIMITS.errorsPerFile) file.errors.push({ message, line: cursor.lineAt(offset) })
  }

  function toExpression(node: Node, strings: 'text' | 'template' | 'expression'): Expression {
    if (node.type === 'array') {
      return { kind: 'tuple', items: (node.children ?? []).map((child) => toExpression(child, strings)) }
    }
    if (node.type === 'object') {
      const items = propertiesOf(node).map(([key, value]) => ({
        key: toExpression(key, strings === 'expression' ? 'text' : strings),
        value: toExpression(value, strings),
      }))
      return { kind: 'object', items }
    }
    const value = node.value as string | number | boolean | null
    if (typeof value !== 'string' || strings === 'text') return literal(value)
    if (strings === 'expression') return parseExpressionText(value).expression ?? literal(value)
    const parsed = parseTemplateText(value)
    if (parsed.error) report(parsed.error.message, node.offset)
    return parsed.expression ?? literal(value)
  }

  function readBlocks(into: Body, type: string, labels: string[], node: Node, blockSchema: JsonSchema): void {
    if (node.type === 'array') {
      for (const child of node.children ?? []) readBlocks(into, type, labels, child, blockSchema)
    } else if (node.type !== 'object') {
      if (node.type !== 'null') report(`a ${type} block must be an object`, node.offset)
    } else if (labels.length < (blockSchema.labels ?? 0)) {
      for (const [key, value] of propertiesOf(node)) {
        if (key.value !== '//') readBlocks(into, type, [...labels, String(key.value)], value, blockSchema)
      }
    } else {
      const line = cursor.lineAt(node.offset)
      into.blocks.push({ type, labels, body: readBody(node, blockSchema), line, start: node.offset })
    }
  }

  function readBody(node: Node, { blocks = {}, expressions = [], literalStrings }: JsonSchema): Body {
    const body: Body = { attributes: [], blocks: [] }
    for (const [key, value] of propertiesOf(node)) {
      const name = String(key.value)
      const blockSchema = Object.hasOwn(blocks, name) ? blocks[name] : undefined
      if (blockSchema) readBlocks(body, name, [], value, blockSchema)
      else if (name !== '//') {
        const ordinary = literalStrings ? 'text' : 'template'
        body.attributes.push({
          name,
          line: cursor.lineAt(key.offset),
          value: toExpression(value, expressions.includes(name) ? 'expression' : ordinary),
          start: value.offset,
          end: value.offset + value.length,
        })
      }
    }
    return body
  }

  if (text.includes('\0')) {
    report(NOT_UTF8, 0)
    return file
  }
  if (nestsTooDeeply(text)) {
    report(`nested deeper than the limit of ${LIMITS.nesting} levels`, 0)
    return file
  }
  const errors: JsonError[] = []
  const root = parseTree(text, errors, { disallowComments: true })
  if (errors[0]) report(`invalid JSON: ${describeError(errors[0])}${pastingHint(text)}`, errors[0].offset)
  else if (root?.type !== 'object') report('the file must hold one JSON object', 0)
  else file.body = readBody(root, schema)
  return file
}

function describeError({ error }: JsonError): string {
  const code = printParseErrorCode(error)
  if (code === 'InvalidCommentToken') return 'JSON has no comments'
  if (code === 'PropertyNameExpected') return 'a name in quotes is expected; the last item takes no comma'
  return code.replace(/\B[A-Z]/g, ' $&').toLowerCase()
}

function propertiesOf(node: Node): [Node, Node][] {
  return (node.children ?? []).flatMap(({ children: [key, value] = [] }) => (key && value ? [[key, value]] : []))
}
