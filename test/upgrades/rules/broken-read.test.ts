import { expect, it } from 'vitest'
import { stackNamed } from '../../support/fleet'
import { assessStacks, requires, scanStacks, severitiesOf, VALIDATION, verdictsOf } from '../../support/readiness'

const net = { version: '1.7.5', code: VALIDATION, holds: ['var'] }

it('blocks the producer while the read stays broken, and comes before every other finding', async () => {
  const stacks = { app: { version: '1.5.6', reads: ['net'] }, net: { ...net, code: VALIDATION + requires('< 1.8') } }
  const assessment = await assessStacks('1.9.8', stacks)
  expect(stackNamed(assessment, 'net')).toMatchObject({
    verdict: 'blocked',
    findings: [
      { rule: 'broken-read', severity: 'blocker', remedy: 'Upgrade `app` to 1.5.7 first.' },
      { rule: 'required-version' },
    ],
  })
  expect(assessment.view.edges).toMatchObject([{ status: 'broken' }])
})

it('only warns the reader when its move mends the read', async () => {
  const { assess } = await scanStacks({ app: { version: '1.3.9', reads: ['net'] }, net })
  expect(['1.5.6', '1.5.7'].map((target) => severitiesOf(assess(target), 'app', 'broken-read'))).toEqual([
    ['blocker'],
    ['warning'],
  ])
  expect(verdictsOf(assess('1.5.7'))).toEqual({ app: 'ready', net: 'blocked' })
})

it('reports a stack that cannot read its own state today', async () => {
  const assessment = await assessStacks('1.9.8', { net: { ...net, pin: '1.5.6', reads: ['net'] } })
  expect(severitiesOf(assessment, 'net', 'broken-read')).toEqual(['warning'])
})

it('is quiet for the first release that can read the state', async () => {
  const assessment = await assessStacks('1.9.8', { app: { version: '1.5.7', reads: ['net'] }, net })
  expect([verdictsOf(assessment), assessment.view.edges[0].status]).toEqual([{ app: 'ready', net: 'ready' }, 'ok'])
})
