import { expect, it } from 'vitest'
import { stateFile } from '@/lib/sample/state-file'
import { localCall, release, renamed, resource, scanCaller, scanUnit, USES } from '../../modules/support'
import { assessStacks, findingsOf, verdictsOf } from '../../support/readiness'

const findings = (assessment) => findingsOf(assessment, 'app', 'pending-destroy')
const stateWith = (...resources) => stateFile('app', { version: '1.3.9', resources })

it('warns of a rename without a block, and offers the block', async () => {
  const app = { version: '1.3.9', code: resource('b'), state: stateWith('null_resource.a') }
  expect(findings(await assessStacks('1.9.8', { app }))).toMatchObject([
    {
      severity: 'warning',
      message: 'Its next apply would destroy 1 object that its code no longer declares: `null_resource.a`.',
      remedy: expect.stringContaining('`from = null_resource.a` and `to = null_resource.b` in the root module'),
    },
  ])
})

it.each([
  ['a rename with its block', resource('b') + renamed('a', 'b')],
  ['a new count', resource('a', 'count = 2')],
  ['a count that is not known', resource('a', 'count = data.x.y.n')],
  ['a file that does not parse', 'resource {'],
])('is quiet for %s', async (_, code) => {
  const app = { version: '1.3.9', state: stateWith('null_resource.a'), files: { 'more.tf': code } }
  expect(findings(await assessStacks('1.9.8', { app }))).toEqual([])
})

it('is quiet when a generated file that is not known may declare the object', async () => {
  const code = 'generate "more" {\n path = "more.tf"\n if_exists = "overwrite"\n contents = run_cmd("cat", "x")\n}'
  const assessment = (await scanUnit({ 'v1.0.0': release('>= 1.0') }, { has: ['a'], code })).assess('1.9.8')
  expect(findings(assessment)).toEqual([])
  expect(verdictsOf(assessment)).toEqual({ app: 'unverified' })
})

it.each(USES)('names the tag that $way skipped', async ({ scan }) => {
  const tags = {
    'v1.0.0': release('>= 1.1', resource('a')),
    'v2.0.0': release('>= 1.1', resource('b') + renamed('a', 'b')),
    'v3.0.0': release('>= 1.1', resource('b')),
  }
  const [finding] = findings((await scan(tags, { ref: 'v3.0.0', has: ['a'] })).assess('1.9.8'))
  expect(finding.remedy).toMatch(/^Apply `v2.0.0` before `modules\/svc` at `v3.0.0`\./)
})

it('blocks a move that itself destroys what today’s binary spares', async () => {
  const tags = { 'v1.0.0': { ...release('>= 1.6', localCall('kid', 'count = 1')), 'kid/main.tf': resource('a') } }
  const scanned = await scanCaller(tags, { version: 'tofu-1.11.5', has: ['module.kid.null_resource.a'] })
  expect(findings(scanned.assess('tofu-1.12.6'))).toEqual([])
  expect(findings(scanned.assess('1.15.5'))).toMatchObject([
    { severity: 'blocker', message: expect.stringContaining('1.15.5 would destroy 1 object that tofu-1.11.5 keeps') },
  ])
})
