import { expect, it } from 'vitest'
import { assessStacks, severitiesOf, stateOf, unplannedOf, VALIDATION, verdictsOf } from '../../support/readiness'

it.each([
  ['empty', ''],
  ['cut off', stateOf('net', '1.5.7').slice(0, -20)],
])('is a gap on its own stack alone when the object is %s, with one notice', async (_, state) => {
  const assessment = await assessStacks('1.9.8', {
    app: { version: '1.5.7', reads: ['net'] },
    net: { pin: '1.5.7', state, reads: ['other'] },
    other: { version: '1.5.7', code: VALIDATION },
  })
  expect(severitiesOf(assessment, 'net', 'unreadable-state')).toEqual(['gap'])
  expect(verdictsOf(assessment)).toEqual({ app: 'ready', net: 'unverified', other: 'ready' })
  expect(assessment.notices).toEqual([
    '1 state could not be read, so tfleet may not know of every `terraform_remote_state` read in the fleet.',
  ])
})

it('is a gap when neither the state nor a pin names a version', async () => {
  const state = JSON.stringify({ version: 4, serial: 1, lineage: 'x', resources: [] })
  const assessment = await assessStacks('1.9.8', { bare: { state }, pinned: { state, pin: '1.5.7' } })
  expect(verdictsOf(assessment)).toEqual({ bare: 'unverified', pinned: 'ready' })
  expect(unplannedOf(assessment)).toEqual({ bare: expect.stringContaining('version is not known') })
})
