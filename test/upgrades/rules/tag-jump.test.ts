import { expect, it } from 'vitest'
import { extraction, output, release, renamed, resource, scanCaller, variable } from '../../modules/support'
import { findingsOf } from '../../support/readiness'

const OLD = release('< 1.4', resource('a'))

async function findings(tags, spec = {}, target = '1.9.8') {
  return findingsOf((await scanCaller(tags, { has: ['a'], ...spec })).assess(target), 'app', 'tag-jump')
}

it('is quiet when the nearest tag costs nothing, or no other tag is needed', async () => {
  expect(await findings({ 'v1.0.0': OLD, 'v2.0.0': release('>= 1.3', resource('b') + renamed('a', 'b')) })).toEqual([])
  expect(await findings({ 'v1.0.0': release('>= 1.3', resource('a')), 'v2.0.0': release('>= 1.3') })).toEqual([])
})

it('says what the nearest tag destroys and breaks, and offers the block', async () => {
  expect(await findings({ 'v1.0.0': OLD, 'v2.0.0': release('>= 1.3', resource('b') + variable('x')) })).toMatchObject([
    {
      severity: 'warning',
      message:
        'Upgrading `modules/svc` at `v1.0.0` to `v2.0.0` needs care. It would destroy 1 object: `module.svc.null_resource.a`. It breaks this caller: `x` is a new required variable.',
      remedy:
        'If they were renamed, add a `moved` block with `from = null_resource.a` and `to = null_resource.b` in `module.svc`. To avoid the newer tag, backport only the constraint. Replacements caused by changed arguments cannot be seen, so read the plan.',
    },
  ])
})

it('names the tag to stop at, or the later one to go to', async () => {
  const [withBlock, without] = [resource('b') + renamed('a', 'b'), resource('b')]
  const deleted = { 'v1.0.0': OLD, 'v1.1.0': release('< 1.4', withBlock), 'v2.0.0': release('>= 1.3', without) }
  expect((await findings(deleted))[0].remedy).toMatch(/^Apply `v1.1.0` with 1.3.9 first\./)
  const forgotten = { 'v1.0.0': OLD, 'v2.0.0': release('>= 1.3', without), 'v2.0.1': release('>= 1.3', withBlock) }
  expect((await findings(forgotten))[0].remedy).toMatch(/^Go straight to `v2.0.1`/)
})

it('warns against taking the tag while still on a release with the ordering bug', async () => {
  const tags = extraction('< 1.3', '< 1.3', '>= 1.1')
  const [finding] = await findings(tags, { version: '1.2.5', has: ['a', 'b'] })
  expect(finding.message).toContain('`moved` block ordering bug of 1.2.5 can destroy 2 objects')
  expect(finding.remedy).toContain('Do not apply it with 1.2.5. If you must, apply `v2.0.0` first.')
  expect(await findings(tags, { version: '1.2.6', has: ['a', 'b'] })).toEqual([])
})

it('also judges a tag that is needed for its syntax, which no backport avoids', async () => {
  const tags = { 'v1.0.0': release('>= 0.12', resource('a') + output('x', 'list(1)')), 'v2.0.0': release('>= 0.12') }
  const [finding] = await findings(tags, { version: '0.14.11' })
  expect(finding.message).toContain('It would destroy 1 object')
  expect(finding.remedy).not.toContain('backport')
})
