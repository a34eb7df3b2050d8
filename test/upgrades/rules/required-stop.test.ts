import { expect, it } from 'vitest'
import { findingsOf, scanStacks, severitiesOf, verdictsOf } from '../../support/readiness'

it('makes 0.11 stop at 0.12 on the way to anything later', async () => {
  const { assess } = await scanStacks({ old: '0.11.15', newer: '0.12.0' })
  expect(findingsOf(assess('0.13.0'), 'old', 'required-stop')).toMatchObject([
    { severity: 'blocker', remedy: expect.stringContaining('0.12upgrade') },
  ])
  expect(verdictsOf(assess('0.13.0'))).toEqual({ old: 'needs-work', newer: 'ready' })
})

it('is quiet when 0.12 is the target, and within 0.11', async () => {
  const { assess } = await scanStacks({ old: '0.11.13' })
  expect(['0.12.31', '0.11.15'].map((target) => severitiesOf(assess(target), 'old', 'required-stop'))).toEqual([[], []])
})
