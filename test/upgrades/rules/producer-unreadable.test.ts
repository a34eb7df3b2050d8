import { expect, it } from 'vitest'
import { assessStacks, findingsOf, scanStacks, VALIDATION, verdictsOf } from '../../support/readiness'

const app = { version: '1.2.9', reads: ['net'] }

it.each([
  ['var', '1.5.6', '1.5.7'],
  ['check', '1.4.6', '1.4.7'],
  ['ephemeral', '1.9.8', '1.10.0'],
])('blocks a reader of %s results from moving to %s, and not to %s', async (kind, last, safe) => {
  const { assess } = await scanStacks({ app, net: { version: '1.10.3', holds: [kind] } })
  expect(findingsOf(assess(last), 'app', 'producer-unreadable')).toMatchObject([
    { severity: 'blocker', related: ['net'], remedy: expect.stringContaining(safe) },
  ])
  expect([verdictsOf(assess(last)).app, verdictsOf(assess(safe)).app]).toEqual(['blocked', 'ready'])
})

it('knows that 0.13.0 to 0.13.5 are stricter than 0.12.31', async () => {
  const { assess } = await scanStacks({ app: { ...app, version: '0.12.31' }, net: '1.5.7' })
  expect(['0.13.0', '0.13.5', '0.13.6'].map((target) => verdictsOf(assess(target)).app)).toEqual([
    'blocked',
    'blocked',
    'ready',
  ])
})

it('counts what the producer’s next apply will write', async () => {
  const assessment = await assessStacks('1.5.6', { app, net: { pin: '1.9.8', writtenBy: '1.5.7', code: VALIDATION } })
  expect(findingsOf(assessment, 'app', 'producer-unreadable')[0].message).toContain('after its next apply')
})

it('blocks a move from OpenTofu to Terraform when a producer is encrypted', async () => {
  const net = {
    pin: 'tofu-1.9.1',
    state: '{"encrypted_data":"AA==","encryption_version":"v0","serial":1,"lineage":"x"}',
  }
  const { assess } = await scanStacks({ app: { ...app, version: 'tofu-1.9.1' }, net })
  expect(verdictsOf(assess('1.15')).app).toBe('blocked')
  expect(findingsOf(assess('tofu-1.11'), 'app', 'producer-unreadable')).toEqual([])
})

it('is quiet when the producer has validations that its release does not record', async () => {
  expect(verdictsOf(await assessStacks('1.5.6', { app, net: { version: '1.6.6', code: VALIDATION } })).app).toBe(
    'ready',
  )
})
