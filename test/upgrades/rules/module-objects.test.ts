import { expect, it } from 'vitest'
import { resourceChanges } from '@/lib/modules'
import { caller, localCall, moved, renamed, resource, scanCaller } from '../../modules/support'
import { scanFleet } from '../../support/fleet'
import { outlineOf } from '../../support/modules'
import { fleetOf, unplannedOf, wavesOf } from '../../support/readiness'
import { at, outcomeOf, tagsOf, upgrade } from '../module/support'

const forgets = 'removed {\n  from = null_resource.a\n  lifecycle {\n    destroy = false\n  }\n}\n'

it('holds back a stack that would lose an object, and gives the block that keeps it', async () => {
  const { findings, text, assessment } = await upgrade([resource('a'), resource('b')], { has: ['a'] })
  expect(findings).toMatchObject([
    { rule: 'module-objects', severity: 'blocker', addresses: ['module.svc.null_resource.a'] },
  ])
  expect(text).toContain('`from = null_resource.a` and `to = null_resource.b`')
  expect(unplannedOf(assessment).app).toContain('would destroy 1 object')
})

it('is ready when the object moves, or the stack never had it', async () => {
  expect((await upgrade([resource('a'), resource('b') + renamed('a', 'b')], { has: ['a'] })).verdict).toBe('ready')
  expect((await upgrade([resource('a', 'count = 0'), ''])).verdict).toBe('ready')
})

it('names a later tag that adds the forgotten block', async () => {
  const tags = tagsOf(resource('a'), resource('b'), resource('b') + renamed('a', 'b'))
  expect(outcomeOf((await scanCaller(tags, { has: ['a'] })).assess(at('v2.0.0'))).text).toContain('`v3.0.0` loses none')
})

it('accepts the loss of the objects that a waiver lists, and of no other', async () => {
  const config =
    'waivers: [{ rule: module-objects, stacks: app, addresses: [module.svc.null_resource.a], reason: Unused }]'
  const accepted = await upgrade([resource('a'), ''], { has: ['a'] }, { config })
  expect([accepted.verdict, wavesOf(accepted.assessment)]).toEqual(['ready', [['app v2.0.0']]])
  const more = await upgrade([resource('a') + resource('b'), ''], { has: ['a', 'b'] }, { config })
  expect(more.findings).toMatchObject([{ severity: 'blocker', addresses: ['module.svc.null_resource.b'] }])
})

it('doubts a count that is not known, and warns of what is forgotten', async () => {
  const unknown = [resource('a', 'count = 1'), resource('a', 'count = length(data.a_b.c.ids)')]
  expect((await upgrade(unknown, { has: ['a[0]'] })).found).toEqual(['gap module-objects'])
  expect((await upgrade([resource('a'), forgets], { has: ['a'], version: '1.9.8' })).found).toEqual([
    'warning module-objects',
  ])
})

it('sees a resource disappear without a state', async () => {
  const judge = async (body) => {
    const spec = fleetOf({ app: caller() }, { modules: { svc: tagsOf(resource('a', body), '') } })
    return outcomeOf((await scanFleet({ ...spec, states: undefined })).assess(at('latest'))).found
  }
  expect(await judge('')).toEqual(['blocker module-objects', 'gap no-state'])
  expect(await judge('count = 1')).toEqual(['gap module-objects', 'gap no-state'])
})

it('is not done while the merged tag would destroy objects', async () => {
  const { verdict, found } = await upgrade([resource('a'), resource('b')], { ref: 'v2.0.0', has: ['a'] })
  expect([verdict, found]).toEqual(['needs-work', ['blocker pending-destroy']])
})

it.each([
  ['deleted', { 'main.tf': '' }, ['null_resource.a']],
  ['given for_each', { 'main.tf': resource('a', 'for_each = {}') }, ['null_resource.a']],
  ['given count', { 'main.tf': resource('a', 'count = 1') }, []],
  ['renamed twice', { 'main.tf': resource('c') + renamed('b', 'c') + renamed('a', 'b') }, []],
  ['forgotten', { 'main.tf': forgets }, []],
  ['moved to nothing', { 'main.tf': renamed('a', 'b') }, ['null_resource.a']],
  [
    'moved into a module',
    { 'main.tf': localCall('m') + moved('null_resource.a', 'module.m.null_resource.a'), 'm/main.tf': resource('a') },
    [],
  ],
])('compares code alone: a resource that is %s', (_, files, lost) => {
  expect(resourceChanges(outlineOf({ 'main.tf': resource('a') }), outlineOf(files)).map(({ name }) => name)).toEqual(
    lost,
  )
})
