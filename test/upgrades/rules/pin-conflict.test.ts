import { expect, it } from 'vitest'
import { assessStacks, findingsOf, verdictsOf } from '../../support/readiness'

it('makes a stack unverified when two version managers disagree, and not when they agree', async () => {
  const alsoPinned = (version: string) => ({ version: '1.5.7', files: { '.tool-versions': `terraform ${version}\n` } })
  const assessment = await assessStacks('1.9.8', { torn: alsoPinned('1.5.6'), agreed: alsoPinned('1.5.7') })
  expect(verdictsOf(assessment)).toEqual({ torn: 'unverified', agreed: 'ready' })
  expect(
    findingsOf(assessment, 'torn', 'pin-conflict')[0]
      .evidence.map(({ file }) => file)
      .sort(),
  ).toEqual(['torn/.terraform-version', 'torn/.tool-versions'])
})
