import { beforeAll, describe, expect, test } from 'vitest'
import { SHAPES } from '@/scripts/bench/fleet/shapes'
import { type LargeFleet, writeLargeFleet } from '@/scripts/bench/large-fleet'
import { verifyGraph, verifyReport } from '@/scripts/bench/verify'
import { tfleet } from '../support/cli'
import { temporaryDirectory } from '../support/temporary'

async function reportOn({ config }: { config: string }): Promise<string> {
  return (await tfleet(['check', '--config', config, '--format', 'json'])).stdout
}

test.each(SHAPES)('a small fleet with many $name gets the answers that were planted', async ({ write, size }) => {
  const fleet = write(temporaryDirectory(), size / 12.5)
  expect(verifyReport(await reportOn(fleet), fleet).plan.unplanned).toEqual([])
})

describe('a generated fleet', () => {
  let fleet: LargeFleet
  let json: string
  beforeAll(async () => {
    fleet = writeLargeFleet(temporaryDirectory(), { stacks: 300, seed: 2 })
    json = await reportOn(fleet)
  })

  test('gets the verdicts that were planted, of four kinds', () => {
    const { unverified, ...counts } = verifyReport(json, fleet).summary
    expect(unverified).toBe(0)
    expect(Object.values(counts)).not.toContain(0)
  })

  test.each([
    ['verdicts', (report) => (report.stacks.find(({ verdict }) => verdict === 'blocked').verdict = 'ready')],
    ['verdicts', (report) => report.stacks.push(report.stacks[0])],
    ['edges', (report) => report.edges.pop()],
    ['plan', (report) => report.plan.waves.pop()],
    ['could not be read', (report) => report.problems.push({ subject: 'live' })],
  ])('fails the benchmark with a report that is wrong in its %s', (fault, damage) => {
    const report = JSON.parse(json)
    damage(report)
    expect(() => verifyReport(JSON.stringify(report), fleet)).toThrow(fault)
  })
})

test('a graph must have the units and dependencies that Terragrunt finds', () => {
  const report = {
    stacks: ['vpc', 'app'].map((path) => ({ id: `id-${path}`, path })),
    edges: [{ consumer: 'id-app', producer: 'id-vpc' }],
  }
  const against = (found) => () => verifyGraph(report as never, found)
  expect(against([{ path: 'app', dependencies: ['vpc'] }, { path: 'vpc' }])).not.toThrow()
  expect(against([{ path: 'app' }, { path: 'vpc', dependencies: ['app'] }])).toThrow('without [vpc -> app]')
  expect(against([{ path: 'vpc' }])).toThrow('units are wrong')
})
