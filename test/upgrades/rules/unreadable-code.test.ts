import { expect, it } from 'vitest'
import { assessStacks, findingsOf, verdictsOf } from '../../support/readiness'

it('makes a stack unverified when one file does not parse, and names the line', async () => {
  const assessment = await assessStacks('1.9.8', {
    app: { version: '1.5.7', files: { 'extra.tf': '\nvariable "a" {\n  default = = 1\n}\n' } },
    other: { version: '1.5.7', files: { 'extra.tf.bak': 'variable "a" {' } },
  })
  expect(findingsOf(assessment, 'app', 'unreadable-code')).toMatchObject([
    { severity: 'gap', evidence: [{ file: 'app/extra.tf', line: 3 }] },
  ])
  expect(verdictsOf(assessment)).toEqual({ app: 'unverified', other: 'ready' })
})

it('keeps a stack from being done on its pin alone', async () => {
  const files = { 'more.tf': 'resource "a" {' }
  const stacks = { pinned: { pin: '1.9.8', writtenBy: '1.5.7', files }, applied: { version: '1.9.8', files } }
  expect(verdictsOf(await assessStacks('1.9.8', stacks))).toEqual({ pinned: 'unverified', applied: 'done' })
})
