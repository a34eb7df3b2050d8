import { describe, expect, test } from 'vitest'
import { decodeText } from '@/lib/common/text'
import { attributeOf, bodyAsObject } from '@/lib/hcl/ast'
import { evaluate } from '@/lib/hcl/evaluate'
import { constantScope } from '@/lib/hcl/functions'
import { LIMITS } from '@/lib/hcl/limits'
import { parseExpressionText, parseHcl } from '@/lib/hcl/parse'
import { parseHclJson } from '@/lib/hcl/parse-json'
import { toPlain } from '@/lib/hcl/values'
import { referencesIn } from '@/lib/hcl/walk'
import { parseFile } from '@/lib/terraform/module/files'
import { fixtureNames, fixtureText } from '../support/modules'

const dataOf = ({ body }) => toPlain(evaluate(bodyAsObject(body), constantScope()))

describe('native syntax', () => {
  test('gives lines, and the offsets of values', () => {
    const text = '# one\n/* two\nthree */ a = <<E\nfour\nE\nb "c" d {\n\n  e = [\n    f(1),\n  ]\n}\n'
    const { body } = parseHcl(text)
    const inner = attributeOf(body.blocks[0].body, 'e')
    expect(body.attributes[0].line).toBe(3)
    expect(body.blocks[0]).toMatchObject({ type: 'b', labels: ['c', 'd'], line: 6 })
    expect([inner.line, inner.value.items[0].line]).toEqual([8, 9])
    expect(text.slice(inner.start, inner.end)).toBe('[\n    f(1),\n  ]')
  })

  test.each(fixtureNames('hcl'))('reads %s the same with CRLF and a byte order mark', (name) => {
    const text = fixtureText(`hcl/${name}`)
    const saved = decodeText(Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`))
    expect(parseFile(name, { text: saved })).toEqual(parseHcl(text))
    expect(parseHcl(saved)).toMatchObject({ errors: [], legacyLines: [] })
  })

  test('does not let a comment swallow a file whose lines end in CR', () => {
    expect(parseHcl('# note\ra = 1\r').errors[0].message).toMatch(/carriage return/)
  })

  test('names UTF-16 as the cause', () => {
    expect(parseHcl(decodeText(Buffer.from('\uFEFFa = 1', 'utf16le'))).errors[0].message).toMatch(/UTF-16/)
  })

  test('finds each whole reference once', () => {
    const { expression } = parseExpressionText('"${module.a[var.i].b}${f(data.c.d.*.e)}${module.g[*].h.i}"')
    const references = referencesIn(expression).map((names) => names.join('.'))
    expect(references.sort()).toEqual(['data.c.d.e', 'module.a.b', 'module.g.h.i', 'var.i'])
  })
})

describe('forms of 0.11', () => {
  test.each([
    ['b { x = 1, y = 2 }', { b: { x: 1, y: 2 } }],
    ['b { c { x = 1 } }', { b: { c: { x: 1 } } }],
    ['b { x = 1\n}', { b: { x: 1 } }],
    ['b\n{\n}', { b: {} }],
    ['"k8s.io/role" = "a"', { 'k8s.io/role': 'a' }],
    ['a.b = 1', { 'a.b': 1 }],
    ['a = { t2.0x = 1 }', { a: { 't2.0x': 1 } }],
    ['a = { b { c = 1 } }', { a: { b: { c: 1 } } }],
    ['a = 0x10', { a: 16 }],
    ['a = "%{User-Agent}i"', { a: '%{User-Agent}i' }],
  ])('reads and marks %j', (text, data) => {
    const file = parseHcl(text)
    expect([file.errors, dataOf(file), file.legacyLines.length]).toEqual([[], data, 1])
  })
})

describe('errors', () => {
  test.each([
    ['a stray token', '  x = = 1\n}', 3],
    ['an open string', '  x = "open\n}', 3],
    ['an open heredoc', '  x = <<EOT\n}', 2],
    ['an open block', '  x = 1', 2],
    ['an open comment', '  /* x\n}', 3],
    ['a merge conflict', '<<<<<<< HEAD\n}', 3],
  ])('%s costs only its own block', (_, fault, line) => {
    const { body, errors } = parseHcl(`first {}\nbroken {\n${fault}\nlast {\n  y = 2\n}\n`)
    expect(errors.map((error) => error.line)).toEqual([line])
    expect(body.blocks.map(({ type }) => type)).toEqual(['first', 'broken', 'last'])
    expect(body.blocks[1].body.blocks).toEqual([])
    expect(dataOf(body.blocks[2])).toEqual({ y: 2 })
  })

  test('stop at a limit', () => {
    expect(parseHcl('a = =\n'.repeat(1000)).errors).toHaveLength(LIMITS.errorsPerFile)
  })

  test.each(['[', '(', '{a=', '"${', '!', 'f(', 'x[*]', 'x?', 'x[', '"%{if x}'])('refuse endless %s', (opener) => {
    const text =
      opener === 'x[*]'
        ? `x${'[*]'.repeat(20_000)}`
        : opener === '"%{if x}'
          ? `"${'%{if x}'.repeat(20_000)}"`
          : opener.repeat(20_000)
    expect(parseHcl(`a = ${text}`).errors[0].message).toMatch(/nested deeper than the limit/)
  })

  test('refuse endless blocks and JSON', () => {
    expect(parseHcl('a {\n'.repeat(20_000)).errors[0].message).toMatch(/limit/)
    expect(parseHclJson('['.repeat(20_000), {}).errors[0].message).toMatch(/limit/)
  })
})

describe('JSON syntax', () => {
  const schema = { blocks: { resource: { labels: 2, expressions: ['to'] } } }

  test('takes blocks as objects or arrays, templates, expressions and comments', () => {
    const text = '{"//": "note",\n"resource": [{"t": {"a": {"n": "${1 + 1}"},\n"b": [{"//": 1,\n"to": "x.y[0]"}]}}]}'
    const { body, errors } = parseHclJson(text, schema)
    expect([errors, body.attributes]).toEqual([[], []])
    expect(body.blocks.map(({ labels, line }) => [labels.join('.'), line])).toEqual([
      ['t.a', 2],
      ['t.b', 3],
    ])
    expect(dataOf(body.blocks[0])).toEqual({ n: 2 })
    expect(body.blocks[1].body.attributes).toMatchObject([{ name: 'to', line: 4, value: { kind: 'index' } }])
  })

  test('leaves the strings of a variable file alone', () => {
    expect(dataOf(parseHclJson('{"a": "${b"}', { literalStrings: true }))).toEqual({ a: '${b' })
  })

  test.each([
    ['', /invalid JSON: value expected/, 1],
    ['[]', /one JSON object/, 1],
    ['{\n"a": 1,\n}', /invalid JSON: .* takes no comma/, 3],
    ['{\n// a\n}', /has no comments/, 2],
    ['```json\n{}\n```', /remove the ``` lines/, 1],
    ['{\n"resource": 1}', /must be an object/, 2],
    ['{\n"a": "${"}', /expected an expression/, 2],
  ])('reports %j', (text, message, line) => {
    expect(parseHclJson(text, schema).errors).toEqual([{ message: expect.stringMatching(message), line }])
  })
})
