import { expect, it } from 'vitest'
import { findingsOf, scanStacks, severitiesOf, unplannedOf, verdictsOf } from '../../support/readiness'

it('knows that releases before 0.14 refuse a state that is newer by even a patch', async () => {
  const { assess } = await scanStacks({
    app: { pin: '0.12.31', writtenBy: '0.14.11' },
    patch: { pin: '0.13.5', writtenBy: '0.13.7' },
  })
  expect(['0.13.7', '0.14.0'].map((target) => verdictsOf(assess(target)).app)).toEqual(['needs-work', 'ready'])
  expect(['0.13.6', '0.13.7'].map((target) => severitiesOf(assess(target), 'patch', 'own-state'))).toEqual([
    ['blocker'],
    [],
  ])
})

it('applies the content rules to a stack’s own state, and leaves the stack out of the plan', async () => {
  const { assess } = await scanStacks({ app: { pin: '1.3.9', writtenBy: '1.7.5', holds: ['var'] } })
  expect(findingsOf(assess('1.5.6'), 'app', 'own-state')).toMatchObject([{ remedy: 'Use 1.5.7 or later.' }])
  expect(unplannedOf(assess('1.5.6')).app).toContain('cannot load this stack’s own state')
  expect(verdictsOf(assess('1.5.7')).app).toBe('ready')
})
