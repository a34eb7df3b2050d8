import { expect, it } from 'vitest'
import { assessStacks, findingsOf, scanStacks, VALIDATION, verdictsOf } from '../../support/readiness'

const validating = { version: '1.5.7', code: VALIDATION }

it('notes which releases a new trigger locks out, even with no known reader', async () => {
  const { assess } = await scanStacks({ net: validating })
  expect(findingsOf(assess('1.7.0'), 'net', 'outside-readers')).toMatchObject([
    { severity: 'note', message: expect.stringContaining('1.3.0–1.3.9, 1.4.0–1.4.6, 1.5.0–1.5.6.') },
  ])
  expect([verdictsOf(assess('1.7.0')).net, findingsOf(assess('1.6.6'), 'net', 'outside-readers')]).toEqual([
    'ready',
    [],
  ])
})

it('is a gap under a prefix with unknown readers, on the stacks whose move locks anyone out', async () => {
  const stacks = {
    'shared/net': validating,
    'shared/old': '0.12.17',
    'shared/plain': '1.5.7',
    'shared/written': { version: '1.7.5', code: VALIDATION, holds: ['var'] },
    'own/net': validating,
  }
  expect(verdictsOf(await assessStacks('1.9.8', stacks, 'unknown_readers: ["s3://states/shared/"]'))).toEqual({
    'shared/net': 'unverified',
    'shared/old': 'unverified',
    'shared/plain': 'ready',
    'shared/written': 'ready',
    'own/net': 'ready',
  })
})
