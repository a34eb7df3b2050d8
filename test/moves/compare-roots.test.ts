import { describe, expect, test } from 'vitest'
import { replayRoots } from '@/lib/moves/compare-roots'
import { formatAddress, parseAddress } from '@/lib/terraform/address'
import { parseRelease } from '@/lib/terraform/compatibility/releases'
import { memoryTree } from '../support/memory-tree'
import { libraryOf, NO_MODULES } from '../support/modules'

const moved = (from, to) => `moved {\n  from = ${from}\n  to   = ${to}\n}\n`
const resource = (name, more = '') => `resource "t" "${name}" {\n  ${more}\n}\n`
const call = (name, source, more = '') => `module "${name}" {\n  source = "${source}"\n  ${more}\n}\n`
const rootOf = (files) => ({
  tree: memoryTree(typeof files === 'string' ? { 'main.tf': files } : files),
  directory: '.',
})

function run(addresses, to, { from = '', using = '1.9.8', library = NO_MODULES } = {}) {
  const resources = new Map()
  for (const address of addresses.map(parseAddress)) {
    const [module, { name, key }] = [formatAddress(address.slice(0, -1)), address.at(-1)]
    resources.set(module + name, { module, name, keys: [...(resources.get(module + name)?.keys ?? []), key] })
  }
  const state = { resources: [...resources.values()] }
  const result = replayRoots({ state, from: rootOf(from), to: rootOf(to), using: parseRelease(using), library })
  const { instances, errors } = result.replay
  return { ...result, outcomes: instances?.map(({ outcome }) => outcome) ?? errors.map(({ summary }) => summary) }
}

describe('what cannot be read gives no confident answer', () => {
  const BROKEN = 'moved {\n  from = = \n'

  test('a broken file, which may hold a block about any object below it', () => {
    const files = { 'main.tf': resource('a') + call('m', './m'), 'moves.tf': BROKEN, 'm/main.tf': '' }
    const { outcomes, notes } = run(['t.a', 't.b', 'module.m.t.c'], files)
    expect(outcomes).toEqual(['unknown', 'unknown', 'unknown'])
    expect(notes).toEqual(['moves.tf:2 does not parse: expected an expression.'])
  })

  test('a broken child costs its own objects, wherever they move', () => {
    const main = resource('a') + resource('b') + call('m', './m') + moved('module.m.t.b', 't.b')
    const { outcomes } = run(['module.m.t.b', 'module.m.t.c', 't.a'], { 'main.tf': main, 'm/main.tf': BROKEN })
    expect(outcomes).toEqual(['unknown', 'unknown', 'kept'])
  })

  test('a slip that only 0.11 would parse', () => {
    const text = resource('a', 'x = 1 y = 2')
    expect([run(['t.a'], text).outcomes, run(['t.a'], text, { using: '0.11' }).outcomes]).toEqual([
      ['Invalid syntax'],
      ['kept'],
    ])
  })

  test('a module that is out of reach, or not fetched yet', () => {
    const text = call('m', 'github.com/a/b')
    expect(run(['module.m.t.a'], text)).toMatchObject({
      outcomes: ['unknown'],
      pending: false,
      notes: ['module.m could not be read: the host is down.'],
    })
    const library = { resolve: () => ({ kind: 'pending' }) }
    expect(run(['module.m.t.a'], text, { library })).toMatchObject({ outcomes: ['unknown'], pending: true })
  })

  test('a broken variable file, which may override a default', () => {
    const files = {
      'main.tf': `variable "n" { default = 0 }\n${resource('a', 'count = var.n')}`,
      'terraform.tfvars': 'n = = 1',
    }
    expect(run(['t.a[0]'], files)).toMatchObject({
      outcomes: ['unknown'],
      notes: [expect.stringContaining('terraform.tfvars:1')],
    })
    expect(run(['t.a[0]'], { ...files, 'z.auto.tfvars.json': '{"n": 1}' }).outcomes).toEqual(['kept'])
  })

  test('a folder with no code', () => {
    expect(() => run(['t.a'], { 'README.md': '' })).toThrow(
      'The folder of the new code holds no files that Terraform loads.',
    )
  })

  test('a move between types that only a provider can judge', () => {
    expect(run(['s.a'], resource('a') + moved('s.a', 't.a')).outcomes).toEqual(['unknown'])
  })
})

test('notes a deleted block, and whether this state needs it', () => {
  const from = resource('b') + moved('t.a', 't.b')
  expect(run(['t.a'], resource('b'), { from }).notes).toEqual([expect.stringMatching(/t\.a → t\.b .* still needs it/)])
  expect(run(['t.b'], resource('b'), { from }).notes).toEqual([expect.stringMatching(/has not applied it yet/)])
  expect(run(['t.a'], `\n${from}`, { from }).notes).toEqual([])
})

describe('suggestions', () => {
  test.each([
    ['a rename', ['t.a'], { 'main.tf': resource('b') }],
    ['a rename with count', ['t.a'], { 'main.tf': resource('b', 'count = 1') }],
    ['a new key', ['t.a[0]'], { 'main.tf': resource('a', 'for_each = { x = 1 }') }],
    ['an extraction', ['t.a', 't.b'], { 'main.tf': call('m', './m'), 'm/main.tf': resource('a') + resource('b') }],
  ])('mend %s', (_, addresses, files) => {
    const blocks = run(addresses, files).suggestions.map(({ block }) => block)
    expect(run(addresses, { ...files, 'moved.tf': blocks.join('\n') }).outcomes).toEqual(addresses.map(() => 'moved'))
  })

  test('go in the module, once for all of its instances', () => {
    const files = { 'main.tf': call('m', './m', 'count = 2'), 'm/main.tf': resource('b') }
    expect(run(['module.m[0].t.a', 'module.m[1].t.a'], files).suggestions).toEqual([
      { module: 'module.m', from: 't.a', to: 't.b', block: moved('t.a', 't.b').trim() },
    ])
  })

  test('are not made on a guess', () => {
    expect(run(['t.a'], resource('b') + resource('c')).suggestions).toEqual([])
  })
})

describe('old releases', () => {
  const extraction = (count) => ({
    'main.tf': `variable "n" {}\n${call('m', './m', `count = ${count}`)}${moved('t.a', 'module.m.t.a')}${moved('t.b', 'module.m.t.b')}${moved('module.m', 'module.m[0]')}`,
    'm/main.tf': resource('a', 'count = 2') + resource('b'),
  })
  const STATE = ['t.a[0]', 't.a[1]', 't.b']

  test.each([
    ['1.1.0', STATE],
    ['1.1.9', STATE],
    ['1.2.5', STATE],
    ['1.2.6', []],
  ])('%s can strand %j', (using, atRisk) => {
    expect(run(STATE, extraction(1), { using }).replay.atRisk).toEqual(atRisk)
  })

  test('stranding is reported even when the count is unknown', () => {
    expect(run(STATE, extraction('var.n'), { using: '1.2.5' })).toMatchObject({
      outcomes: STATE.map(() => 'unknown'),
      replay: { atRisk: STATE },
    })
  })

  test('a block may reach into another package from 1.3', () => {
    const text = call('m', 'github.com/a/b?ref=v1') + moved('t.a', 'module.m.t.a')
    const library = libraryOf({ v1: { 'main.tf': resource('a') } })
    const outcomes = ['1.0.11', '1.2.9', '1.3.0'].flatMap((using) => run(['t.a'], text, { using, library }).outcomes)
    expect(outcomes).toEqual(['Unsupported block type', 'Cross-package move statement', 'moved'])
  })
})

test('the replay of many objects finds the same risks as that of each alone', () => {
  const files = {
    'main.tf': call('m', './m', 'for_each = { x = 1, y = 2 }'),
    'm/main.tf':
      resource('b', 'for_each = { p = 1, q = 2 }') +
      resource('c') +
      moved('t.a[0]', 't.a["p"]') +
      moved('t.a[1]', 't.a["q"]') +
      moved('t.a', 't.b'),
  }
  const atRisk = (addresses) => run(addresses, files, { using: '1.2.5' }).replay.atRisk
  const behind = ['module.m["x"].t.a[0]', 'module.m["x"].t.a[1]']
  const others = ['module.m["x"].t.c', 'module.m["y"].t.b["p"]', 'module.m["y"].t.b["q"]']
  expect([atRisk(behind), atRisk(others), atRisk([...behind, ...others])]).toEqual([behind, [], behind])
})
