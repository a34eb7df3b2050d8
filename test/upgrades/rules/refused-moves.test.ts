import { expect, it } from 'vitest'
import { moved, release, renamed, resource, scanCaller } from '../../modules/support'
import { assessStacks, findingsOf, verdictsOf } from '../../support/readiness'

const messages = (assessment) => findingsOf(assessment, 'app', 'refused-moves').map(({ message }) => message)

it('blocks a block whose source is still declared', async () => {
  const code = resource('a') + resource('b') + renamed('a', 'b')
  const assessment = await assessStacks('1.9.8', { app: { version: '1.3.9', code } })
  expect(verdictsOf(assessment)).toEqual({ app: 'needs-work' })
  expect(messages(assessment)).toEqual([
    '1.9.8 would refuse to plan it. Moved object still exists: null_resource.a → null_resource.b (main.tf:7).',
  ])
})

it('blocks a block that reaches into another package until 1.3', async () => {
  const code = moved('null_resource.a', 'module.svc.null_resource.a')
  const scanned = await scanCaller({ 'v1.0.0': release('>= 1.0', resource('a')) }, { version: '1.1.9', code })
  expect(messages(scanned.assess('1.2.9'))).toEqual([expect.stringContaining('Cross-package move statement')])
  expect(messages(scanned.assess('1.3.0'))).toEqual([])
})

it('leaves a release without such blocks to the language rule', async () => {
  const assessment = await assessStacks('1.0.11', {
    app: { version: '0.15.5', code: resource('b') + renamed('a', 'b') },
  })
  expect(messages(assessment)).toEqual([])
  expect(findingsOf(assessment, 'app', 'language')).toHaveLength(1)
})
