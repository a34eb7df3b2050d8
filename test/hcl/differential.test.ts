import { parse } from '@cdktn/hcl2json'
import { expect, test } from 'vitest'
import { evaluate } from '@/lib/hcl/evaluate'
import { constantScope } from '@/lib/hcl/functions'
import { parseHcl } from '@/lib/hcl/parse'
import { toPlain } from '@/lib/hcl/values'
import { fixtureNames, fixtureText } from '../support/modules'

const written = fixtureNames('hcl').map((name) => fixtureText(`hcl/${name}`))
const folders = [
  ...fixtureNames('moves').flatMap((name) => {
    const { before, after } = JSON.parse(fixtureText(`moves/${name}`))
    return [before, after]
  }),
  ...['language-features', 'remote-state-reads'].flatMap((name) =>
    JSON.parse(fixtureText(`compatibility/${name}.json`)).features.map(({ files }) => files),
  ),
]
const recorded = new Set(
  folders.flatMap((files) => Object.entries(files).flatMap(([path, text]) => (path.endsWith('.tf') ? [text] : []))),
)

/** hcl2json gives literal data as JSON, and any other expression as its source text in `${…}`. */
function expected(expression, source) {
  if (expression.kind === 'literal') return expression.value
  if (expression.kind === 'unary' && expression.operand.kind === 'literal') {
    return toPlain(evaluate(expression, constantScope()))
  }
  if (expression.kind === 'tuple') return expression.items.map((item) => expected(item))
  if (expression.kind === 'object') {
    if (expression.items.some(({ key }) => key.kind !== 'literal')) return expect.any(Object)
    return Object.fromEntries(expression.items.map(({ key, value }) => [key.value, expected(value)]))
  }
  // It rewrites these kinds, and leaves out brackets around an operand.
  const isVerbatim = source && !['template', 'wrapped', 'conditional'].includes(expression.kind)
  return isVerbatim ? `\${${source}}` : expect.stringMatching(/[$%]\{/)
}

function asJson(body, text) {
  const json = {}
  for (const { name, value, start, end } of body.attributes) json[name] = expected(value, text.slice(start, end).trim())
  for (const block of body.blocks) {
    const path = [block.type, ...block.labels]
    const parent = path.slice(0, -1).reduce((object, key) => (object[key] ??= {}), json)
    parent[path.at(-1)] = [...(parent[path.at(-1)] ?? []), asJson(block.body, text)]
  }
  return json
}

async function compare(text) {
  const { body, errors, legacyLines } = parseHcl(text)
  expect({ errors, legacyLines }, text).toEqual({ errors: [], legacyLines: [] })
  expect(await parse('main.tf', text), text).toEqual(asJson(body, text))
}

test('reads the syntax samples as hcl2json does', async () => {
  for (const text of written) await compare(text)
})

test('reads every recorded configuration as hcl2json does', async () => {
  expect(recorded.size).toBeGreaterThan(400)
  for (const text of recorded) await compare(text)
})

test.each([
  'a = ',
  'a = 1 b = 2',
  'a = [1 2]',
  'a = "x\ny"',
  'a = "\\q"',
  'a = "${"',
  'a = "%{ if x }"',
  'a = "%{ endif }"',
  'a = "%{User-Agent}"',
  'a = 1 +\n2',
  'a = x ? 1',
  'a = { b = 1 c = 2 }',
  'a = { b {} }',
  'a = 0x1f',
  "a = 'x'",
  'a = <<EOT\nx\n',
  'a = [for x in y]',
  'a = f(x... , y)',
  '"a" = 1',
  'a.b = 1',
  'a\n{\n}',
  'a { b = 1, c = 2 }',
  'a { b {} }',
  'a { b = 1\n}',
  'a { b = 1\n c = 2 }',
  'a {\n b = 1 }',
  'a {\n b = 1,\n}',
  'a {} b {}',
  'a {',
  '}',
  '/* open',
])('rejects %j as hcl2json does, or marks it as a form of 0.11', async (text) => {
  await expect(parse('main.tf', `${text}\n`)).rejects.toThrow()
  const { errors, legacyLines } = parseHcl(`${text}\n`)
  expect(errors.length + legacyLines.length).toBeGreaterThan(0)
})
