import { describe, expect, it } from 'vitest'
import { digest } from '@/lib/common/digest'
import { mergeCatalogues } from '@/lib/fleet/catalogue'
import { scanCaller, USES, variable } from '../../modules/support'
import { tagsOf, upgrade } from '../module/support'

const defaults = (...values: string[]) => values.map((value) => variable('size', `default = ${value}`))

describe.each(USES)('through $way', ({ scan }) => {
  it('holds back a caller that relies on the default, and no other', async () => {
    const relying = await upgrade(defaults('"small"', '"large"'), {}, {}, scan)
    expect([relying.verdict, relying.found]).toEqual(['needs-work', ['blocker module-default']])
    expect(relying.text).toContain('the default of `size` changes')
    expect((await upgrade(defaults('"small"', '"large"'), { inputs: 'size = "x"' }, {}, scan)).verdict).toBe('ready')
  })
})

it.each([
  ['is written another way', defaults('{ a = 1, b = 2 }', '{\n  "b" = 2\n  a = 1.0\n}')],
  ['changes and changes back', defaults('1', '2', '1')],
  [
    'is converted to the same value',
    ['"1"', '1'].map((value) => variable('size', `type = number\ndefault = ${value}`)),
  ],
])('sees no change in a default that %s', async (_, revisions) => {
  expect((await upgrade(revisions)).found).toEqual([])
})

it.each([
  ['null', '"null"'],
  ['[]', 'null'],
  ['9007199254740993', '9007199254741995'],
])('tells %s from %s', async (...values) => {
  expect((await upgrade(defaults(...values))).found).toEqual(['blocker module-default'])
})

it('doubts a changed default of an optional attribute, but not that of a new one', async () => {
  const typed = (attributes) => variable('rule', `type = list(object({ ${attributes} }))`)
  const spec = { inputs: 'rule = [{}]' }
  const changed = await upgrade([typed('port = optional(number, 80)'), typed('port = optional(number, 443)')], spec)
  expect([changed.found, changed.text]).toEqual([['gap module-default'], expect.stringContaining('`rule.port`')])
  const added = ['', 'port = optional(number, 80)', 'port = optional(number, 443)'].map(typed)
  expect((await upgrade(added, spec)).found).toEqual([])
})

it('stores nothing that depends on a default’s value', async () => {
  const stored = async (...values) => {
    const { fleet } = await scanCaller(tagsOf(...defaults(...values)))
    const tags = fleet.moduleRepos.flatMap((repo) => repo.tags.map(({ commit, date, ...tag }) => tag))
    return digest(JSON.stringify([tags, [...fleet.outlines], [...fleet.forecasts]]))
  }
  expect(await stored('"hunter2"', '"swordfish"')).toBe(await stored('"a"', '"b"'))
})

it('does not mix the numbers of two readings of one repo', () => {
  const tag = (name, numbers) => ({
    name,
    commit: null,
    date: null,
    movedFrom: null,
    outlines: {},
    defaults: numbers ? { '': numbers } : {},
  })
  const copy = (...tags) => ({ id: 'r', kind: 'registry', staleBecause: null, tags })
  const [merged] = mergeCatalogues([copy(tag('1', null), tag('2', {})), copy(tag('1', {}), tag('2', { size: 1 }))])
  expect(merged.tags.map((one) => one.defaults)).toEqual([{ '': {} }, { '': { size: 1 } }])
})
