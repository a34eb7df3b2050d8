import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, vi } from 'vitest'
import { planFor } from '@/lib/upgrades/assess'
import { migrationOf, progressOf } from '@/lib/upgrades/migrations'
import type { Assessment } from '@/lib/upgrades/target'
import { useEnvironment } from '../../sources/settings'
import { stackNamed } from '../../support/fleet'
import { CHECK, findingsOf, requires, severitiesOf, VALIDATION, verdictsOf, wavesOf } from '../../support/readiness'
import { type Seaweed, startSeaweed } from '../../support/seaweed'
import { REAL_VERSIONS } from '../../support/terraform'
import { LiveFleet, type LiveStack } from './live-fleet'

const TARGET = '1.9.8'
const SLOW = 1_200_000
const validates = { 'variables.tf': VALIDATION }

const STACKS: LiveStack[] = [
  { name: 'network', version: '1.5.7', files: validates },
  { name: 'iam', version: '0.13.7', files: validates },
  { name: 'cdn', version: '1.3.9' },
  {
    name: 'monitoring',
    version: '1.5.7',
    files: { 'checks.tf': CHECK.replace('timestamp() != ""', 'path.module != ""') },
  },
  { name: 'skipped-stop', version: '0.12.31', bumpedTo: TARGET },
  {
    name: 'database',
    version: '1.3.9',
    reads: ['network'],
    files: { 'modules.tf': 'module "size" {\n  source = "./size"\n}\n', 'size/main.tf': VALIDATION },
  },
  { name: 'app', version: '1.3.9', reads: ['database', 'iam', 'cdn'], files: { 'versions.tf': requires('~> 1.3.0') } },
  { name: 'dns', version: '0.13.7', reads: ['network', 'skipped-stop'] },
  { name: 'archive', version: '0.12.31', reads: ['monitoring'], hasResource: false },
  { name: 'blue', version: '1.3.9', reads: ['green'], files: validates },
  { name: 'green', version: '1.3.9', reads: ['blue'], files: validates },
  { name: 'units/vpc', version: '0.12.31', dependencies: [] },
  { name: 'units/service', version: '1.5.7', dependencies: ['units/vpc'], files: validates },
  { name: 'units/worker', version: '1.3.9', dependencies: ['units/service'], reads: ['network'] },
]

let seaweed: Seaweed
beforeAll(async () => {
  seaweed = await startSeaweed()
})
afterAll(() => seaweed?.stop())
beforeEach(() => useEnvironment({ AWS_ACCESS_KEY_ID: seaweed.accessKey, AWS_SECRET_ACCESS_KEY: seaweed.secretKey }))
afterEach(() => vi.unstubAllEnvs())

/** Takes the steps one by one, and plans the stack's readers after each. */
async function carryOut(fleet: LiveFleet, assessment: Assessment): Promise<void> {
  for (const step of planFor(assessment).waves.flatMap(({ steps }) => steps)) {
    const name = assessment.view.nameOf(step.stack)
    await fleet.take(step, assessment)
    expect(await fleet.failingReadersOf(fleet.named(name)), `after ${name} went to ${step.to}`).toEqual({})
  }
}

describe('a fleet on four releases', () => {
  let fleet: LiveFleet
  beforeAll(async () => {
    fleet = new LiveFleet(seaweed, 'rehearsal', STACKS)
    await fleet.build()
  }, SLOW)

  it('breaks exactly the readers that tfleet names when a producer goes first', { timeout: SLOW }, async () => {
    const assessment = await fleet.scan(TARGET, REAL_VERSIONS)
    const [predicted, observed] = [{}, {}]
    for (const name of ['network', 'iam', 'cdn', 'monitoring', 'database', 'blue', 'green', 'units/service']) {
      const producer = fleet.named(name)
      const failures = await fleet.whileUpgraded(producer, TARGET, () => fleet.failingReadersOf(producer))
      for (const output of Object.values(failures)) expect(output).toContain('unsupported checkable object kind "var"')
      observed[name] = Object.keys(failures).sort()
      predicted[name] = findingsOf(assessment, name, 'reader-breaks')
        .flatMap(({ related }) => related)
        .sort()
    }
    expect(observed).toEqual(predicted)
    expect(observed).toMatchObject({
      network: ['database', 'units/worker'],
      database: ['app'],
      cdn: [],
      'units/service': [],
    })
    const blocked = Object.entries(verdictsOf(assessment)).filter(([, verdict]) => verdict === 'blocked')
    expect(blocked.map(([name]) => name)).toEqual(
      Object.keys(observed)
        .filter((name) => observed[name].length > 0)
        .sort(),
    )
  })

  it('refuses the stack whose pin skipped 0.13, as tfleet says', async () => {
    expect(severitiesOf(await fleet.scan(TARGET, REAL_VERSIONS), 'skipped-stop', 'legacy-providers')).toEqual([
      'blocker',
    ])
    expect((await fleet.initAsPinned(fleet.named('skipped-stop'))).output).toContain('Invalid legacy provider address')
  })

  it('reaches 1.9.8 by tfleet’s plan, with no failure on the way', { timeout: SLOW }, async () => {
    const before = await fleet.scan(TARGET, REAL_VERSIONS)
    expect(before.view.fleet.problems).toEqual([])
    expect(verdictsOf(before)).toMatchObject({ 'skipped-stop': 'needs-work', archive: 'unverified' })
    // Its read is safe. The gap is the S3 argument that a server other than AWS needs from 1.6.1, which each step adds.
    const gaps = stackNamed(before, 'archive').findings.filter(({ severity }) => severity === 'gap')
    expect(gaps).toMatchObject([{ rule: 'language', message: expect.stringContaining('skip_requesting_account_id') }])
    expect(wavesOf(before)[0]).toEqual(
      expect.arrayContaining(['skipped-stop 0.13.7', 'database 1.5.7', 'units/vpc 0.13.7']),
    )
    const migration = migrationOf(before, 'rehearsal', new Date())

    await carryOut(fleet, before)

    const after = await fleet.scan(TARGET, REAL_VERSIONS)
    expect(verdictsOf(after)).toEqual(Object.fromEntries(STACKS.map(({ name }) => [name, 'done'])))
    expect(planFor(after)).toMatchObject({ waves: [], unplanned: [] })
    expect(progressOf(migration, after.view)).toMatchObject({ currentWave: null, newStacks: [] })
  })
})

it('leaves 0.12 by `state replace-provider` where no 0.13 release is approved', { timeout: SLOW }, async () => {
  const fleet = new LiveFleet(seaweed, 'no-stop', [{ name: 'old', version: '0.12.31' }])
  await fleet.build()
  const before = await fleet.scan(TARGET, [TARGET])
  expect(wavesOf(before)).toEqual([['old 1.9.8']])
  await carryOut(fleet, before)
  expect(verdictsOf(await fleet.scan(TARGET, [TARGET]))).toEqual({ old: 'done' })
})
