import { expect, test } from 'vitest'
import { PURE_FUNCTIONS } from '@/lib/hcl/functions'
import { resultOf } from '../support/expressions'
import { fixtureText } from '../support/modules'

const recorded = JSON.parse(fixtureText('compatibility/expressions.json'))

test.each(recorded)('$expression is what terraform console gave', (row) => {
  expect(resultOf(row.expression)).toEqual(row)
})

test('every pure function has a row, or is one that terraform console 1.9.8 cannot show', () => {
  const called = new Set(recorded.flatMap(({ expression }) => expression.match(/\w+(?=\()/g) ?? []))
  // `list` and `map` were removed in 0.15, and `templatestring` takes only a reference.
  expect([...PURE_FUNCTIONS.keys()].filter((name) => !called.has(name))).toEqual(['list', 'map', 'templatestring'])
  expect(resultOf('[list("a"), map("k", 1), templatestring("$${x}!", { x = 1 })]').value).toEqual([
    ['a'],
    { k: 1 },
    '1!',
  ])
})
