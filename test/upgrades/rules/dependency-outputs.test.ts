import { expect, it } from 'vitest'
import { planFor } from '@/lib/upgrades/assess'
import {
  assessStacks,
  findingsOf,
  severitiesOf,
  unitOf,
  VALIDATION,
  verdictsOf,
  wavesOf,
} from '../../support/readiness'

const ONE_BINARY = 'repos: [{ source: live, one_binary: true }]'
const units = (consumer: string, producer = consumer) => ({
  app: { version: consumer, files: unitOf('net') },
  net: { version: producer, files: unitOf(), code: VALIDATION },
})

it.each([
  ['0.13.7', 'blocked'],
  ['0.14.0', 'ready'],
  ['1.5.6', 'blocked'],
  ['1.5.7', 'ready'],
])('with one binary, a consumer on %s leaves its dependency %s', async (consumer, verdict) => {
  const assessment = await assessStacks('1.9.8', units(consumer), ONE_BINARY)
  expect(verdictsOf(assessment).net).toBe(verdict)
  expect(findingsOf(assessment, 'net', 'dependency-outputs').flatMap(({ related }) => related)).toEqual(
    verdict === 'blocked' ? ['app'] : [],
  )
})

it('blocks a consumer from moving to a release that cannot fetch the outputs', async () => {
  const stacks = units('1.2.9', '1.9.8')
  expect(severitiesOf(await assessStacks('1.5.6', stacks, ONE_BINARY), 'app', 'dependency-outputs')).toEqual([
    'blocker',
  ])
})

it('never infers one binary, and says that the plan then needs a version manager', async () => {
  const assessment = await assessStacks('1.9.8', units('0.13.7'))
  expect(wavesOf(assessment)).toEqual([['app 1.9.8', 'net 1.9.8']])
  expect(planFor(assessment).notes).toEqual([expect.stringContaining('version manager')])
})
