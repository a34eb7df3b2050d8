import { expect, it } from 'vitest'
import { stackNamed } from '../../support/fleet'
import { assessStacks, severitiesOf } from '../../support/readiness'

it('warns of a version that floats, judges the stack by its state, and leaves its verdict alone', async () => {
  const stacks = {
    latest: { pin: 'latest', writtenBy: '1.5.7' },
    series: { pin: '1.9', writtenBy: '1.9.8' },
    exact: '1.5.7',
    unpinned: { writtenBy: '1.5.7' },
  }
  const assessment = await assessStacks('1.9.8', stacks)
  const outcomeOf = (name) => [
    stackNamed(assessment, name).verdict,
    ...severitiesOf(assessment, name, 'floating-version'),
  ]
  expect(Object.keys(stacks).map(outcomeOf)).toEqual([['ready', 'warning'], ['done', 'warning'], ['ready'], ['ready']])
})
