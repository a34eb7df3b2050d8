import fc from 'fast-check'
import { expect, test } from 'vitest'
import { cached, chunks, groupBy, required, uniqueBy } from '@/lib/common/collections'
import { stronglyConnected } from '@/lib/common/components'
import { codeOf, messageOf } from '@/lib/common/errors'
import { decodeText, escapeRegExp, listOf, plural, redactUrls } from '@/lib/common/text'

test('collections keep their order', () => {
  expect([...groupBy([1, 2, 3], (item) => item % 2)]).toEqual([
    [1, [1, 3]],
    [0, [2]],
  ])
  expect(uniqueBy(['a1', 'b1', 'a2'], (item) => item[0])).toEqual(['a1', 'b1'])
  expect([chunks([1, 2, 3], 2), chunks([], 2)]).toEqual([[[1, 2], [3]], []])
})

test('null can be cached, and zero can be required', () => {
  expect(cached(new Map([['a', null]]), 'a', () => 1)).toBeNull()
  expect(required(0)).toBe(0)
  expect(() => required(null, 'a stack')).toThrow('expected a stack')
})

test('components are the nodes that reach each other, after all that they point to', () => {
  const graphs = fc.array(fc.array(fc.nat(7), { maxLength: 3 }), { minLength: 8, maxLength: 8 })
  const property = fc.property(graphs, (edges) => {
    const components = stronglyConnected(edges.keys(), (node) => edges[node])
    const place = (node) => components.findIndex((component) => component.includes(node))
    const reach = edges.map((_, start) => {
      const found = new Set([start])
      for (const node of found) for (const next of edges[node]) found.add(next)
      return found
    })
    expect(components.flat().sort()).toEqual([...edges.keys()])
    for (const from of edges.keys()) {
      for (const to of reach[from]) expect(Math.sign(place(from) - place(to))).toBe(reach[to].has(from) ? 0 : 1)
    }
  })
  fc.assert(property, { seed: 1 })
})

test('components survive a chain deeper than the call stack', () => {
  expect(stronglyConnected([0], (node) => (node < 49_999 ? [node + 1] : []))).toHaveLength(50_000)
})

test('words for people', () => {
  expect([plural(1, 'stack'), plural(1234567, 'apply', 'applies')]).toEqual(['1 stack', '1,234,567 applies'])
  expect([listOf([]), listOf(['a', 'b', 'c']), listOf(['a', 'b', 'c'], 1)]).toEqual(['', 'a, b and c', 'a and 2 more'])
  expect(decodeText(Buffer.from('\uFEFFé'))).toBe('é')
  expect('a.(b)[c]\\').toMatch(new RegExp(`^${escapeRegExp('a.(b)[c]\\')}$`))
})

test.each([
  ['no https://me:p@ss@host/a or https://token@host', 'no https://host/a or https://host'],
  ['https://me:pa/ss@host/a', 'https://host/a'],
  ['ssh://git@host/a', 'ssh://git@host/a'],
  ['https://host:8443/a@1', 'https://host:8443/a@1'],
  ['s3://bucket/env:/a@b', 's3://bucket/env:/a@b'],
])('redacts %s', (text, expected) => {
  expect(redactUrls(text)).toBe(expected)
})

test('errors give their message and code', () => {
  const refused = Object.assign(new Error('refused'), { code: 'ECONNREFUSED' })
  expect([messageOf(new AggregateError([refused])), messageOf('text')]).toEqual(['refused', 'text'])
  expect([codeOf(refused), codeOf('text')]).toEqual(['ECONNREFUSED', undefined])
})
