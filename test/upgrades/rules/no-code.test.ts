import { expect, it } from 'vitest'
import { assessStacks, scanStacks } from '../../support/readiness'

it('makes a state without code unverified, and no other stack', async () => {
  const assessment = await assessStacks('1.9.8', {
    app: { version: '1.5.7', reads: ['orphan'] },
    orphan: { version: '1.5.7', code: null },
  })
  expect(assessment.stacks.map(({ verdict, findings }) => [verdict, findings.map(({ rule }) => rule)])).toEqual([
    ['ready', []],
    ['unverified', ['no-code']],
  ])
})

it('leaves a state that the target wrote done', async () => {
  const { assess } = await scanStacks({ orphan: { version: '1.9.7', code: null } })
  expect(['1.9.8', '1.9.7'].map((target) => assess(target).stacks[0].verdict)).toEqual(['unverified', 'done'])
})
