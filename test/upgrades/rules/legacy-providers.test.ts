import { expect, it } from 'vitest'
import { assessStacks, findingsOf, scanStacks, verdictsOf, wavesOf } from '../../support/readiness'

it('needs an apply on 0.13 before 0.14 or OpenTofu, and says that 0.12.26 is no stop', async () => {
  const { assess } = await scanStacks({ old: { version: '0.12.17', hasResource: true } })
  expect(['0.13.7', '0.14.0', 'tofu-1.6.0'].map((target) => verdictsOf(assess(target)).old)).toEqual([
    'ready',
    'needs-work',
    'needs-work',
  ])
  expect(findingsOf(assess('1.9.8'), 'old', 'legacy-providers')[0].remedy).toContain('0.12.26 is not needed first')
})

it.each(['0.13.7', '1.9.8'])('does not take a pin of %s for the apply', async (pin) => {
  const assessment = await assessStacks('1.9.8', { old: { pin, writtenBy: '0.12.31', hasResource: true } })
  expect(findingsOf(assessment, 'old', 'legacy-providers')[0].message).toContain('shows no apply on 0.13')
  expect(wavesOf(assessment)).toEqual([['old 0.13.7'], ['old 1.9.8']])
})

it('is quiet after that apply, and for a state with only remote-state reads', async () => {
  const stacks = {
    applied: { version: '0.13.0', hasResource: true },
    reader: { version: '0.12.31', reads: ['outputs'] },
    outputs: '0.12.31',
  }
  expect(verdictsOf(await assessStacks('1.9.8', stacks))).toEqual({
    applied: 'ready',
    reader: 'ready',
    outputs: 'ready',
  })
})
