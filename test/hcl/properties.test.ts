import fc from 'fast-check'
import { expect, test } from 'vitest'
import { evaluate } from '@/lib/hcl/evaluate'
import { constantScope, PURE_FUNCTIONS } from '@/lib/hcl/functions'
import { parseHcl } from '@/lib/hcl/parse'
import { Budget } from '@/lib/hcl/scope'
import { Unknown } from '@/lib/hcl/values'
import { walkAttributes } from '@/lib/hcl/walk'
import { parseFile } from '@/lib/terraform/module/files'
import { valueOf } from '../support/expressions'
import { fixtureNames, fixtureText, outlineOf } from '../support/modules'

const SEED = 20260822
const SECRET = 'hunter2'
const TOKENS = [
  ...'{}[]()"\\\n#=,.:?*~%$-!\r é',
  '${',
  '%{',
  '<<-A\n',
  '/*',
  '...',
  'for ',
  ' if ',
  '=>',
  '::',
  '\uD83D',
  '1e999',
  `"${SECRET}"`,
]

function mutationsOf(samples) {
  const edit = fc.record({ at: fc.nat(), cut: fc.nat(6), insert: fc.constantFrom('', ...TOKENS) })
  return fc.tuple(fc.constantFrom(...samples), fc.array(edit, { minLength: 1, maxLength: 4 })).map(([sample, edits]) =>
    edits.reduce((text, { at, cut, insert }) => {
      const offset = at % (text.length + 1)
      return text.slice(0, offset) + insert + text.slice(offset + cut)
    }, sample),
  )
}

/** The message of each thing that went wrong. It throws only if the parser or the evaluator does. */
function complaintsAbout({ body, errors }, text) {
  const lines = text.split('\n').length
  expect(errors.filter(({ line }) => !(line >= 1 && line <= lines))).toEqual([])
  const messages = errors.map(({ message }) => message)
  walkAttributes(body, ({ value }) => {
    const scope = { ...constantScope(), lookup: () => new Unknown('a name') }
    messages.push(new Budget().findUnknown(evaluate(value, scope))?.reason)
  })
  return messages.join('\n')
}

test('mutated files and expressions never throw, and no message quotes a string', () => {
  const expressions = JSON.parse(fixtureText('compatibility/expressions.json')).map(
    ({ expression }) => `a = ${expression}\n`,
  )
  const files = fixtureNames('hcl').map((name) => fixtureText(`hcl/${name}`))
  const property = fc.property(fc.oneof(mutationsOf(files), mutationsOf(expressions)), (text) => {
    // A mutation can leave the secret outside its quotes, where it is a name.
    expect(
      complaintsAbout(parseHcl(text), text).replace(/^.*(\(\) is not evaluated|no attribute).*$/gm, ''),
    ).not.toContain(SECRET)
  })
  fc.assert(property, { seed: SEED, numRuns: 3000 })
})

test('mutated JSON never throws', () => {
  const sample = JSON.stringify({
    resource: { t: { a: { count: '${1 + 1}', depends_on: ['a.b'] } } },
    locals: [{ a: [null, {}] }],
  })
  const property = fc.property(mutationsOf([sample]), (text) => {
    expect(complaintsAbout(parseFile('a.tf.json', { text }), text)).not.toContain(SECRET)
  })
  fc.assert(property, { seed: SEED, numRuns: 1000 })
})

test('mutated modules always give an outline that can be stored', () => {
  const samples = JSON.parse(fixtureText('compatibility/language-features.json')).features.map(
    ({ files }) => files['main.tf'],
  )
  const property = fc.property(mutationsOf(samples), (text) => {
    const { outline } = outlineOf({ 'main.tf': text })
    expect(JSON.parse(JSON.stringify(outline)).files).toEqual(['main.tf'])
  })
  fc.assert(property, { seed: SEED, numRuns: 1000 })
})

test('no function throws or quotes a value, whatever it is given', () => {
  const strings = ['', '%s%d', '/(/', '[', '10.0.0.0/8', '::/0', '$${a}'].map(
    (text) => `"${text}${text.includes('/') ? '' : SECRET}"`,
  )
  const argument = fc.constantFrom(
    ...strings,
    '""',
    '0',
    '-1',
    '2',
    '0.5',
    '1e30',
    '1e999',
    'null',
    'true',
    'u',
    '[]',
    '[u]',
    '[1, null]',
    `[["${SECRET}"]]`,
    '{}',
    `{ a = "${SECRET}" }`,
    'toset(["a"])',
  )
  const property = fc.property(
    fc.constantFrom(...PURE_FUNCTIONS.keys()),
    fc.array(argument, { maxLength: 3 }),
    (name, args) => {
      const value = valueOf(`${name}(${args.join(', ')})`, { u: new Unknown('a name') })
      expect(value).toBeDefined()
      expect(new Budget().findUnknown(value)?.reason ?? '').not.toContain(SECRET)
    },
  )
  fc.assert(property, { seed: SEED, numRuns: 10_000 })
})
