import { expect, it } from 'vitest'
import { stateFile } from '@/lib/sample/state-file'
import { extraction, scanCaller, scanUnit, USES } from '../../modules/support'
import { assessStacks, findingsOf, verdictsOf } from '../../support/readiness'

const TAGS = extraction('>= 1.0')
const MERGED = { ref: 'v3.0.0', version: '1.2.5', has: ['a', 'b'] }
const findings = (assessment) => findingsOf(assessment, 'app', 'stranded-objects')

it.each(USES)('finds a bump of $way that is merged and not applied, whatever the target', async ({ scan, prefix }) => {
  expect(findings((await scan(TAGS, MERGED)).assess('1.9.8'))).toMatchObject([
    {
      severity: 'warning',
      message: expect.stringContaining(`2 objects at the next apply: \`${prefix}null_resource.a\` and`),
      remedy:
        'Do not apply this code with 1.2.5. Upgrade to 1.2.6 or later first. Or: Apply `v2.0.0` before `modules/svc` at `v3.0.0`.',
    },
  ])
})

it('blocks a target that has the bug, and is quiet from 1.2.6', async () => {
  const scanned = await scanCaller(TAGS, MERGED)
  expect(verdictsOf(scanned.assess('1.2.5'))).toEqual({ app: 'needs-work' })
  expect(verdictsOf(scanned.assess('1.2.6'))).toEqual({ app: 'ready' })
  expect(findings((await scanCaller(TAGS, { ...MERGED, version: '1.2.6' })).assess('1.9.8'))).toEqual([])
})

it('is quiet for a state that has applied the middle tag', async () => {
  const has = ['module.kid.null_resource.a', 'module.kid.null_resource.b']
  expect(findings((await scanCaller(TAGS, { ...MERGED, has })).assess('1.9.8'))).toEqual([])
})

it('warns a stack with no pin whose state is older than the bug', async () => {
  const scanned = await scanCaller(TAGS, { ...MERGED, version: '1.0.11', pin: null })
  expect(findings(scanned.assess('1.9.8'))).toMatchObject([{ message: expect.stringMatching(/^1\.2\.5 can run/) }])
})

it('covers local modules, and a count that is not known', async () => {
  const code = TAGS['v3.0.0']['main.tf'].replace('count = 1', 'count = data.x.y.n')
  const state = stateFile('app', { version: '1.2.5', resources: ['null_resource.a', 'null_resource.b'] })
  const files = { 'kid/main.tf': TAGS['v2.0.0']['kid/main.tf'] }
  expect(findings(await assessStacks('1.9.8', { app: { version: '1.2.5', code, state, files } }))).toMatchObject([
    { remedy: 'Do not apply this code with 1.2.5. Upgrade to 1.2.6 or later first.' },
  ])
})

it('covers a unit that was read in part', async () => {
  const scanned = await scanUnit(TAGS, { ...MERGED, code: 'dependency "x" { config_path = run_cmd("pwd") }' })
  expect(findings(scanned.assess('1.9.8'))).toHaveLength(1)
})
