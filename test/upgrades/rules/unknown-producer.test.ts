import { expect, it } from 'vitest'
import {
  assessStacks,
  findingsOf,
  remoteState,
  scanStacks,
  severitiesOf,
  VALIDATION,
  verdictsOf,
} from '../../support/readiness'

const OUTSIDE = remoteState('far', '"net.tfstate"', '"elsewhere"')

it('is a gap while the target could fail on the unseen state, and a note from 1.10', async () => {
  const { assess } = await scanStacks({ app: { version: '1.5.7', code: OUTSIDE } })
  expect(['1.9.8', '1.10.0'].map((target) => severitiesOf(assess(target), 'app', 'unknown-producer'))).toEqual([
    ['gap'],
    ['note'],
  ])
  expect(findingsOf(assess('1.9.8'), 'app', 'unknown-producer')[0].message).toContain('s3://elsewhere/net.tfstate')
})

it('is a gap on leaving OpenTofu, as the unseen state may be encrypted', async () => {
  const { assess } = await scanStacks({ app: { version: 'tofu-1.9.1', code: OUTSIDE } })
  expect(['1.15', 'tofu-1.11'].map((target) => verdictsOf(assess(target)).app)).toEqual(['unverified', 'ready'])
})

it.each([
  ['unreadable, without code', { state: '', code: null }, 'unverified'],
  ['unreadable, unpinned and validating', { state: '', code: VALIDATION }, 'unverified'],
  [
    'pinned ahead, with a file that does not parse',
    { pin: '1.9.8', writtenBy: '1.5.7', files: { 'a.tf': 'variable {{' } },
    'unverified',
  ],
  ['unreadable, but known from its code and pin', { state: '', pin: '1.5.7', code: VALIDATION }, 'ready'],
  ['unreadable and unpinned, with nothing to record', { state: '' }, 'ready'],
])('a producer that is %s', async (_, net, verdict) => {
  expect(verdictsOf(await assessStacks('1.5.6', { app: { version: '1.2.9', reads: ['net'] }, net })).app).toBe(verdict)
})
