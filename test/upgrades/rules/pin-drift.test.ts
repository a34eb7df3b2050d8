import { expect, it } from 'vitest'
import { stackNamed } from '../../support/fleet'
import { assessStacks, findingsOf, severitiesOf } from '../../support/readiness'

it('notes a pin that is ahead of the state, warns of the reverse, and is quiet when they agree', async () => {
  const stacks = {
    ahead: { pin: '1.9.8', writtenBy: '1.9.7' },
    behind: { pin: '1.5.6', writtenBy: '1.5.7' },
    level: '1.5.7',
  }
  const assessment = await assessStacks('1.9.8', stacks)
  expect(Object.keys(stacks).map((name) => severitiesOf(assessment, name, 'pin-drift'))).toEqual([
    ['note'],
    ['warning'],
    [],
  ])
  expect(stackNamed(assessment, 'ahead')).toMatchObject({
    verdict: 'done',
    facts: { versions: { confirmed: false } },
  })
})

it('warns that an attestation no longer counts once a newer release has written the state', async () => {
  const assessment = await assessStacks(
    '1.9.8',
    { app: { writtenBy: '1.7.5' } },
    'attestations: [{ stacks: [app], version: 1.5.7, date: 2999-01-01 }]',
  )
  expect(findingsOf(assessment, 'app', 'pin-drift')).toMatchObject([
    { severity: 'warning', message: expect.stringContaining('attests 1.5.7') },
  ])
  expect(stackNamed(assessment, 'app').facts.versions.basis).toBe('state')
})
