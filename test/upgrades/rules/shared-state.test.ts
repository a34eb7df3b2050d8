import { expect, it } from 'vitest'
import { assessStacks, backendOf, findingsOf, verdictsOf } from '../../support/readiness'

it('makes both folders that claim one state unverified, and no other', async () => {
  const assessment = await assessStacks('1.9.8', {
    app: '1.5.7',
    copy: { pin: '1.5.7', files: { 'main.tf': backendOf('app') } },
    other: '1.5.7',
  })
  expect(verdictsOf(assessment)).toEqual({ app: 'unverified', copy: 'unverified', other: 'ready' })
  expect(findingsOf(assessment, 'app', 'shared-state')).toMatchObject([{ related: ['copy'] }])
})
