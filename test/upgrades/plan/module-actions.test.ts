import { describe, expect, it } from 'vitest'
import { stateFile } from '@/lib/sample/state-file'
import { releaseFrom } from '@/lib/terraform/version'
import { moduleActions } from '@/lib/upgrades/binary/plan/module-actions'
import {
  bumpsOf,
  call,
  extraction,
  localCall,
  output,
  release,
  renamed,
  resource,
  scanCaller,
  subjectOf,
  variable,
} from '../../modules/support'
import { fleetOf, VALIDATION, wavesOf } from '../../support/readiness'

/** The actions along these releases when no backport is made, one list a step. */
async function along(releases, tags, spec = {}, more = {}) {
  const scanned = await scanCaller(tags, { version: releases[0], ...spec }, more)
  const subject = subjectOf(scanned.assess(releases.at(-1)))
  return moduleActions({ ...subject, backport: undefined }, releases.map(releaseFrom))
}

const OLD = release('< 1.4', resource('a'))
const RENAMING = resource('b') + renamed('a', 'b')

describe('a bump goes', () => {
  const timingOf = async (next) =>
    (await along(['1.3.9', '1.9.8'], { 'v1.0.0': OLD, 'v2.0.0': next }, { has: ['a'] }))[0][0].timing

  it('with the binary when it moves nothing, or the old binary cannot run it', async () => {
    expect(await timingOf(release('>= 1.3', resource('a')))).toBe('with')
    expect(await timingOf(release('>= 1.5', RENAMING))).toBe('with')
  })

  it('first when it moves something, so that each plan has one cause', async () => {
    expect(await timingOf(release('>= 1.3', RENAMING))).toBe('before')
  })

  it('with the new binary when the old one has the ordering bug on it', async () => {
    const [[action]] = await along(['1.2.5', '1.9.8'], extraction('< 1.3', '< 1.3', '>= 1.1'), { has: ['a', 'b'] })
    expect(action).toMatchObject({ to: 'v3.0.0', timing: 'with', via: [], destroys: false })
    expect(action.text).toContain('Do not apply it with 1.2.5')
  })

  it('with the new binary when any apply with the old one would strand another module’s objects', async () => {
    const resources = ['module.svc.null_resource.a', 'module.lb.null_resource.a', 'module.lb.null_resource.b']
    const spec = {
      code: call('v3.0.0', '', { name: 'lb', repo: 'lb' }),
      state: stateFile('app', { version: '1.2.5', resources }),
    }
    const tags = { 'v1.0.0': OLD, 'v2.0.0': release('>= 1.1', RENAMING) }
    const [[action]] = await along(['1.2.5', '1.9.8'], tags, spec, { modules: { lb: extraction('>= 1.1') } })
    expect(action).toMatchObject({ timing: 'with', warnings: [expect.stringContaining('Do not apply it with 1.2.5')] })
  })

  it('with the new binary when only that one moves the module by itself', async () => {
    const tags = {
      'v1.0.0': { ...release('< 1.11', localCall('kid')), 'kid/main.tf': resource('a') },
      'v2.0.0': release('>= 1.6', localCall('kid', 'count = 1')),
    }
    const [[action]] = await along(['tofu-1.9.1', 'tofu-1.11.5'], tags, { has: ['module.kid.null_resource.a'] })
    expect(action).toMatchObject({ timing: 'with', destroys: false })
    expect(action.text).toContain('Do not apply it with tofu-1.9.1')
  })
})

it('a bump that would destroy says so', async () => {
  const [[action]] = await along(
    ['1.3.9', '1.9.8'],
    { 'v1.0.0': OLD, 'v2.0.0': release('>= 1.5', resource('b')) },
    { has: ['a'] },
  )
  expect(action.destroys).toBe(true)
  expect(action.text).toBe(
    'Change `modules/svc` at `v1.0.0` to `v2.0.0`. It would destroy 1 object: `module.svc.null_resource.a`. Replacements caused by changed arguments cannot be seen, so read the plan.',
  )
})

it('a bump names its stops, and the binary for each', async () => {
  const tags = { 'v1.0.0': OLD, 'v1.1.0': release('< 1.4', RENAMING), 'v2.0.0': release('>= 1.5', resource('b')) }
  const [[action]] = await along(['1.3.9', '1.9.8'], tags, { has: ['a'] })
  expect(action).toMatchObject({ via: ['v1.1.0'], destroys: true })
  expect(action.text).toContain(
    'to `v2.0.0`, applying `v1.1.0` with 1.3.9 first. Without an intermediate tag, it would destroy',
  )
})

it('a bump passes over a tag that forgot a block for the one that adds it', async () => {
  const tags = { 'v1.0.0': OLD, 'v2.0.0': release('>= 1.5', resource('b')), 'v2.0.1': release('>= 1.5', RENAMING) }
  expect(await along(['1.3.9', '1.9.8'], tags, { has: ['a'] })).toMatchObject([[{ to: 'v2.0.1', destroys: false }]])
})

it('a second bump starts from what the first one left', async () => {
  const tags = {
    'v1.0.0': release('< 1.2', resource('a') + resource('x')),
    'v2.0.0': release('~> 1.3.0', RENAMING + variable('one')),
    'v3.0.0': release('>= 1.5', resource('b') + variable('one') + variable('two')),
  }
  const [[first], [second]] = await along(['1.0.11', '1.3.9', '1.9.8'], tags, { has: ['a', 'x'] })
  expect(first).toMatchObject({ from: 'v1.0.0', to: 'v2.0.0', destroys: true })
  expect(second).toMatchObject({ from: 'v2.0.0', to: 'v3.0.0', destroys: false, via: [] })
  expect(second.warnings).toEqual(['It breaks this caller: `two` is a new required variable.'])
})

it('one tag serves all the steps where there is one', async () => {
  const tags = { 'v1.0.0': release('< 0.13'), 'v2.0.0': release('< 1.0'), 'v3.0.0': release('>= 0.13') }
  expect(await along(['0.12.31', '0.13.7', '1.9.8'], tags)).toMatchObject([[{ to: 'v3.0.0' }], []])
})

it('a step asks for a release when no tag works', async () => {
  const [[action]] = await along(['1.3.9', '1.9.8'], { 'v1.0.0': OLD })
  expect(action).toMatchObject({ kind: 'code', text: expect.stringContaining('Release a tag of') })
})

it('a reader moves before the stack whose new tag brings a validation', async () => {
  const tags = { 'v1.0.0': release('< 0.15', output('x', 'list(1)')), 'v2.0.0': release('>= 0.15', VALIDATION) }
  const reader = fleetOf({ web: { version: '1.5.6', reads: ['app'] } })
  const assessment = (await scanCaller(tags, { version: '0.14.11' }, reader)).assess('1.9.8')
  expect(bumpsOf(assessment)).toMatchObject([{ to: 'v2.0.0' }])
  expect(wavesOf(assessment)).toEqual([['web 1.9.8'], ['app 1.9.8']])
})

it('the step to 0.13 asks for the source of a provider that is not HashiCorp’s', async () => {
  const textsWith = async (main) => {
    const steps = await along(['0.12.31', '0.13.7', '1.9.8'], { 'v1.0.0': release('>= 0.12', main) })
    return steps.map((actions) => actions.map(({ text }) => text))
  }
  const monitor = 'resource "datadog_monitor" "a" {}\n'
  const source = 'terraform {\n  required_providers {\n    datadog = { source = "datadog/datadog" }\n  }\n}\n'
  expect(await textsWith(monitor)).toEqual([[expect.stringContaining('`datadog` needs a `source`')], []])
  expect(await textsWith(monitor + source + resource('a'))).toEqual([[], []])
})
