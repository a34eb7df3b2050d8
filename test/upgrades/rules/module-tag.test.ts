import { execFileSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, it } from 'vitest'
import { stateFile } from '@/lib/sample/state-file'
import { call, caller, renamed, resource, scanCaller, variable } from '../../modules/support'
import { scanConfig, scanFleet } from '../../support/fleet'
import { backendOf, fleetOf, scanStacks, unplannedOf, verdictsOf, wavesOf } from '../../support/readiness'
import { writeFiles } from '../../support/temporary'
import { at, outcomeOf, stepsOf, tagsOf, upgrade } from '../module/support'

const WRAPPER = { name: 'wrap', repo: 'wrap' }

async function wrapped(wrap: string[], svc = tagsOf('', '', ''), state?: string[]) {
  const app = {
    version: '1.9.8',
    code: call('v1.0.0', '', WRAPPER),
    state: state && stateFile('app', { version: '1.9.8', resources: state }),
  }
  return (await scanStacks({ app }, { modules: { svc, wrap: tagsOf(...wrap) } })).assess(at('v2.0.0'))
}

it('names the nearest tag of the module through which a stack gets the target', async () => {
  const assessment = await wrapped([call('v1.0.0'), call('v1.0.0'), call('v3.0.0'), call('v3.0.0')])
  expect(outcomeOf(assessment)).toMatchObject({
    verdict: 'ready',
    current: 'v1.0.0',
    text: expect.stringContaining('Change `module.wrap` to `v3.0.0`'),
  })
  expect(stepsOf(assessment)).toMatchObject([
    { from: 'v1.0.0', to: 'v2.0.0', actions: [{ address: 'module.wrap', to: 'v3.0.0' }] },
  ])
})

it('judges the jump of that module', async () => {
  expect(outcomeOf(await wrapped([call('v1.0.0'), call('v2.0.0') + variable('a')])).found).toContain(
    'blocker module-interface',
  )
})

it('gives each stop of that module a wave, even at one version of the target', async () => {
  const wrap = [resource('a'), resource('b') + renamed('a', 'b'), resource('c') + renamed('b', 'c')].map(
    (main) => main + call('v1.0.0'),
  )
  const assessment = await wrapped([...wrap, resource('c') + call('v2.0.0')], undefined, [
    'module.wrap.null_resource.a',
  ])
  expect(wavesOf(assessment)).toEqual([['app v1.0.0+stop.1'], ['app v1.0.0+stop.2'], ['app v2.0.0']])
})

it('asks for a release when no tag of that module has the target', async () => {
  const assessment = await wrapped([call('v1.0.0'), call('v1.0.0')])
  expect(outcomeOf(assessment).found).toEqual(['blocker module-tag'])
  expect(unplannedOf(assessment).app).toContain('No tag of that module has `v2.0.0`')
})

it('follows a call by path within the module’s own repo', async () => {
  const app = 'module "vpc" {\n  source = "../vpc"\n}\n'
  const svc = {
    'v1.0.0': { 'app/main.tf': app, 'vpc/main.tf': '# 1', 'db/main.tf': '# 1' },
    'v2.0.0': { 'vpc/main.tf': '# 2' },
  }
  const stack = (subdir) => ({ version: '1.9.8', code: call('v1.0.0', '', { subdir }) })
  const assessment = (await scanStacks({ app: stack('app'), db: stack('db') }, { modules: { svc } })).assess(
    at('latest', 'vpc'),
  )
  expect(wavesOf(assessment)).toEqual([['app v2.0.0']])
})

it('doubts a branch, whose defaults and order are not known', async () => {
  const { current, verdict, text } = await upgrade([variable('a', 'default = 1')], { ref: 'releases' })
  expect([current, verdict]).toEqual(['releases', 'unverified'])
  expect(text).toMatch(/may hold changes that the target lacks[^]*Defaults are compared only between tags/)
})

it('takes a commit for its tag', async () => {
  const { root } = await scanCaller(tagsOf('', ''))
  const commit = execFileSync('git', ['-C', join(root, 'modules/svc.git'), 'rev-parse', 'v1.0.0^{commit}'])
    .toString()
    .trim()
  writeFiles(root, { 'live/app/main.tf': call(commit) + backendOf('app') })
  expect(outcomeOf((await scanConfig(join(root, 'tfleet.yaml'))).assess(at('latest')))).toMatchObject({
    current: 'v1.0.0',
    verdict: 'ready',
  })
})

it('refuses a tag at which the module does not exist', async () => {
  const svc = { 'v1.0.0': { 'main.tf': '# 1' }, 'v2.0.0': { 'new/main.tf': '# 2' } }
  const app = { version: '1.9.8', code: call('releases', '', { subdir: 'new' }) }
  expect(outcomeOf((await scanStacks({ app }, { modules: { svc } })).assess(at('v1.0.0', 'new'))).found).toContain(
    'blocker module-tag',
  )
})

it('holds the stacks that may use the module, and no other', async () => {
  const stacks = {
    app: caller({ has: ['a'] }),
    unread: { version: '1.9.8', code: call('v1.0.0', '', { repo: 'private' }) },
    orphan: caller({ has: ['a'] }),
    'other-orphan': { version: '1.9.8', code: null, hasResource: true },
    other: '1.9.8',
  }
  stacks.orphan.code = null
  const assessment = (
    await scanFleet(fleetOf(stacks, { modules: { svc: tagsOf(resource('a'), resource('a')) } }))
  ).assess(at('latest'))
  expect(verdictsOf(assessment)).toEqual({ app: 'ready', unread: 'unverified', orphan: 'unverified' })
  expect(wavesOf(assessment)).toEqual([['app v2.0.0']])
})
