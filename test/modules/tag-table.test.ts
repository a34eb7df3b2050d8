import { expect, it } from 'vitest'
import { exactPins } from '@/lib/modules/exact-pins'
import { describeAdvice, tagTable } from '@/lib/upgrades/binary/tag-table'
import { scanFleet } from '../support/fleet'
import { fleetOf, requires } from '../support/readiness'
import { bumpsOf, call, caller, output, release, resource, scanCaller, together, unit, variable } from './support'

const OLD = release('< 1.4', resource('a'))

async function adviceFor(tags, spec = {}, more = {}) {
  const assessment = (await scanCaller(tags, { has: ['a'], ...spec }, more)).assess('1.9.8')
  return tagTable(assessment).map((row) => describeAdvice(row, assessment.target))
}

it('advises adopting a tag that costs nothing, and a backport where it costs or may cost something', async () => {
  const next = (main) => ({ 'v1.0.0': OLD, 'v2.0.0': release('>= 1.3', main) })
  expect(await adviceFor(next(resource('a') + resource('b')))).toEqual(['Adopt `v2.0.0`'])
  for (const main of [resource('b'), resource('a') + variable('x'), resource('a', 'count = data.x.y.n')])
    expect(await adviceFor(next(main))).toEqual(['Backport as `v1.0.1`'])
  expect(await adviceFor(next(resource('a') + resource('b')), { writtenBy: null })).toEqual(['Backport as `v1.0.1`'])
})

it('has no row for a tag that works all the way', async () => {
  expect(await adviceFor({ 'v1.0.0': release('>= 1.0', resource('a')) })).toEqual([])
})

it('says why a constraint alone is not enough', async () => {
  const reason = 'Release a tag that works on each version up to 1.9.8: '
  const outdated = { 'v1.0.0': release('< 1.4', resource('a') + output('x', 'list(1)')) }
  expect(await adviceFor(outdated, { version: '0.14.11' })).toEqual([`${reason}it uses list(), which 1.9.8 rejects`])
  const wrapper = { 'v1.0.0': release('>= 1.0', call('v1.0.0', '', { repo: 'base' })) }
  expect(await adviceFor(wrapper, {}, { modules: { base: { 'v1.0.0': OLD } } })).toEqual([
    `${reason}the constraint is in a module that it calls, \`git.example.com/modules/base\``,
  ])
  expect(await adviceFor({ 'v1.0.0': OLD }, { ref: 'releases' })).toEqual([`${reason}its ref is not a version tag`])
})

it('never advises adopting a tag without its cost', async () => {
  const tags = {
    'v1.0.0': release('< 1.4', resource('a') + output('x', 'list(1)')),
    'v2.0.0': release('>= 1.3', variable('x')),
  }
  expect(await adviceFor(tags, { version: '0.14.11' })).toEqual([
    'Adopt `v2.0.0`, which can destroy 1 object and breaks 1 stack',
  ])
})

it('does not advise adopting when no tag works on a required stop', async () => {
  const tags = {
    'v1.0.0': release('= 0.12.17', resource('a') + output('x', 'list(1)')),
    'v2.0.0': release('>= 1.3', resource('a')),
  }
  expect(await adviceFor(tags, { version: '0.12.17' })).toEqual([expect.stringMatching(/^Release a tag/)])
})

it('backports for the modules of a tag that it unblocks, and moves the others on', async () => {
  const tags = {
    'v1.0.0': { 'a/main.tf': requires('< 0.15'), 'b/main.tf': requires('< 0.15') + output('x', 'list(1)') },
    'v2.0.0': { 'a/main.tf': variable('x'), 'b/main.tf': '' },
  }
  const units = ['a', 'b'].map((name) => unit(name, { version: '0.14.11', subdir: name }))
  const assessment = (await scanFleet(together(...units, { modules: { svc: tags } }))).assess('1.9.8')
  const [row] = tagTable(assessment)
  expect(describeAdvice(row, assessment.target)).toBe(
    'Backport as `v1.0.1`; that is not enough for 1 stack, as it uses list(), which 1.9.8 rejects',
  )
  expect(row.backport.edits.map(({ file }) => file)).toEqual(['a/main.tf'])
  expect(['a', 'b'].map((name) => bumpsOf(assessment, name)[0].to)).toEqual(['v1.0.1', 'v2.0.0'])
})

it('ranks by the stacks that a tag alone holds, and gives no two backports one name', async () => {
  const both = { ...caller({ ref: 'v1.0' }), files: { 'more.tf': call('v3.0.0', '', { name: 'more' }) } }
  const stacks = { one: both, two: both, three: caller({ ref: 'v1.0.0' }) }
  const tags = { 'v1.0': OLD, 'v1.0.0': { 'more.tf': 'locals { a = 1 }' }, 'v3.0.0': { 'more.tf': 'locals { a = 3 }' } }
  const table = tagTable((await scanFleet(fleetOf(stacks, { modules: { svc: tags } }))).assess('1.9.8'))
  expect(table.map(({ ref, stacks, stacksUnblocked }) => [ref, stacks.length, stacksUnblocked])).toEqual([
    ['v1.0.0', 1, 1],
    ['v1.0', 2, 0],
    ['v3.0.0', 2, 0],
  ])
  expect(new Set(table.map(({ backport }) => backport.tag)).size).toBe(3)
})

it('points out exact pins in shared modules, with the stacks that each holds', async () => {
  const tags = { 'v1.0.0': release('= 1.3.9'), 'v1.1.0': release('1.3.9'), 'v2.0.0': release('~> 1.3.0') }
  const stacks = Object.fromEntries(Object.keys(tags).map((ref) => [ref, caller({ ref })]))
  const own = { version: '1.5.7', code: requires('= 1.5.7') }
  const { view } = (await scanFleet(fleetOf({ ...stacks, own }, { modules: { svc: tags } }))).assess('1.9.8')
  expect(exactPins(view).map(({ version, refs, stacks }) => [version, refs, stacks.length])).toEqual([
    ['1.3.9', ['v1.0.0', 'v1.1.0'], 2],
  ])
})

it('says that a backport across 0.13 may need a provider’s source too', async () => {
  const tags = { 'v1.0.0': release('= 0.12.17', `${resource('a')}resource "datadog_monitor" "a" {}\n`) }
  expect(await adviceFor(tags, { version: '0.12.17' })).toEqual([
    expect.stringMatching(/^Backport as `v1.0.1`; from 0.13, `datadog` needs a `source`/),
  ])
})
