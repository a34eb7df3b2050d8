import { expect, it } from 'vitest'
import {
  assessStacks,
  findingsOf,
  scanStacks,
  unplannedOf,
  VALIDATION,
  verdictsOf,
  wavesOf,
} from '../../support/readiness'

const inDays = (days: number) => new Date(Date.now() + days * 86_400_000)
const fleet = (version: string) => ({
  net: { version: '1.5.7', code: VALIDATION },
  old: { version, code: null, reads: ['net'] },
})
const dormancyIn = ({ stacks }) =>
  stacks.flatMap(({ findings }) => findings.filter(({ rule }) => rule === 'dormant-state'))

it('says that a state unwritten for 180 days holds others back, and how to retire it', async () => {
  const { assess } = await scanStacks(fleet('1.5.6'))
  expect(dormancyIn(assess('1.9.8', inDays(179)))).toEqual([])
  expect(dormancyIn(assess('1.9.8', inDays(181)))).toMatchObject([
    { remedy: expect.stringContaining('s3://states/old.tfstate') },
  ])
  expect(findingsOf(assess('1.9.8', inDays(181)), 'net', 'reader-breaks')[0].remedy).toContain('It is dormant')
})

it('is quiet for a dormant state that holds nobody back', async () => {
  expect(dormancyIn((await scanStacks(fleet('1.5.7'))).assess('1.9.8', inDays(181)))).toEqual([])
})

it('unblocks the producer once the state is retired, but retires no stack that has code', async () => {
  expect(verdictsOf(await assessStacks('1.9.8', fleet('1.5.6'), 'retired: ["*"]'))).toEqual({ net: 'ready' })
})

it('keeps a retired state in view while something reads it, and does not move it', async () => {
  const stacks = { app: { version: '1.5.7', reads: ['old'] }, old: { version: '1.5.7', code: null } }
  const assessment = await assessStacks('1.9.8', stacks, 'retired: [old.tfstate]')
  expect([wavesOf(assessment), Object.values(unplannedOf(assessment))]).toEqual([
    [['app 1.9.8']],
    ['It is retired in tfleet.yaml.'],
  ])
})
