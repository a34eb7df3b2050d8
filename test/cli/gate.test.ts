import { dirname, join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { migrationOf } from '@/lib/upgrades/migrations'
import { unwrapped } from '../reports/reading'
import { tfleet } from '../support/cli'
import { writeFleet } from '../support/fleet'
import { assessStacks, fleetOf, stateOf, VALIDATION } from '../support/readiness'
import { writeFiles } from '../support/temporary'

const state = stateOf('app', '1.5.7', { hasResource: true })
const RENAMED = { app: { pin: '1.5.7', state, code: 'resource "null_resource" "that" {}\n' } }

function gate(states: string, ...more: string[]) {
  const cwd = dirname(writeFleet(fleetOf(RENAMED)))
  writeFiles(cwd, { 'tfleet.yaml': `repos: [live]\nstates: [${states}]\n`, 'nothing/.keep': '' })
  return tfleet(['check', '--fail-on', 'destroy', ...more], { cwd })
}

describe('a rename with no moved block', () => {
  it('fails the gate, which prints the waiver to add', async () => {
    const { code, stdout } = await gate('states=states', '--allow-incomplete')
    expect([code, stdout]).toEqual([1, expect.stringMatching(/addresses:\s+- null_resource\.this/)])
  })

  it.concurrent.each([
    ['no bucket is named', ''],
    ['the bucket is mistyped', 'staets=states'],
    ['the copy of the bucket is empty', 'states=nothing'],
    ['the include glob is mistyped', '{ source: states=states, include: "*.tfstaet" }'],
  ])('is not judged when %s', async (_, states) => {
    const { code, stdout } = await gate(states)
    expect([code, stdout]).toEqual([2, expect.stringMatching(/app: [^]*Not judged: destroy/)])
    expect(await gate(states, '--allow-incomplete')).toMatchObject({
      code: 0,
      stdout: expect.stringContaining('incomplete'),
    })
  })
})

describe('tfleet patch', () => {
  it('refuses when a hold matches nothing', async () => {
    const config = 'plan: { holds: [{ stacks: prod/biling, reason: freeze }] }'
    const cwd = dirname(writeFleet(fleetOf({ 'prod/billing': '1.5.7' }, { config })))
    expect(await tfleet(['patch', '--target', '1.9.8', '--wave', '1'], { cwd })).toMatchObject({
      code: 2,
      stdout: '',
      stderr: expect.stringContaining('prod/biling'),
    })
  })

  it('states the gaps of today’s fleet with --plan', async () => {
    const net = { version: '1.5.7', code: VALIDATION }
    const plan = JSON.stringify(migrationOf(await assessStacks('1.9.8', { net }), 'Spring', new Date()))
    const cwd = writeFiles(dirname(writeFleet(fleetOf({ net, fresh: { reads: ['net'] } }))), { 'plan.json': plan })
    const { stderr } = await tfleet(['patch', '--plan', join(cwd, 'plan.json'), '--wave', '1'], { cwd })
    expect(unwrapped(stderr)).toContain('fresh reads this stack’s state and has no known version')
  })
})
