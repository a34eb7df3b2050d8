import { describe, expect, it } from 'vitest'
import { stackNamed } from '../../support/fleet'
import {
  assessStacks,
  findingsOf,
  remoteState,
  requires,
  type StackSpecs,
  stateOf,
  unplannedOf,
  VALIDATION,
  verdictsOf,
  wavesOf,
} from '../../support/readiness'

/** The folder `net` with the workspaces dev and prod. */
function workspaces(stacks: StackSpecs, { config = '', prod = stateOf('prod', '1.5.7') } = {}) {
  const states = { 'env:/dev/net.tfstate': stateOf('dev', '1.5.7'), 'env:/prod/net.tfstate': prod }
  return assessStacks('1.9.8', { net: { pin: '1.5.7', code: VALIDATION }, ...stacks }, { states, config })
}
const readsProd = { version: '1.5.6', code: remoteState('net', '"env:/prod/net.tfstate"') }

describe('the workspaces of one folder', () => {
  it('are ready together, and are one group in the plan', async () => {
    const assessment = await workspaces({})
    expect(verdictsOf(assessment)).toEqual({ 'net [dev]': 'ready', 'net [prod]': 'ready' })
    expect(findingsOf(assessment, 'net [dev]', 'shared-pin')).toMatchObject([
      { severity: 'note', evidence: [{ file: 'net/.terraform-version' }] },
    ])
    expect(wavesOf(assessment)).toEqual([['net [dev] 1.9.8 group-1', 'net [prod] 1.9.8 group-1']])
  })

  it('are all blocked when one is, and wait for its reader together', async () => {
    const assessment = await workspaces({ app: readsProd })
    expect(verdictsOf(assessment)).toMatchObject({ 'net [dev]': 'blocked', 'net [prod]': 'blocked' })
    expect(findingsOf(assessment, 'net [dev]', 'shared-pin')).toMatchObject([
      { related: ['net [prod]'], fix: { kind: 'upgrade-reader' } },
    ])
    expect(wavesOf(assessment)).toEqual([['app 1.9.8'], ['net [dev] 1.9.8 group-1', 'net [prod] 1.9.8 group-1']])
  })

  it('are all unverified when the state of one is not read', async () => {
    const dev = stackNamed(await workspaces({}, { prod: '' }), 'net [dev]')
    expect([dev.verdict, dev.codeVerdict]).toEqual(['unverified', 'ready'])
  })

  it('are all left out when one is on hold, or its reader is', async () => {
    const held = (stacks: string) => ({ config: `plan: { holds: [{ stacks: ["${stacks}"], reason: audit }] }` })
    for (const assessment of [
      await workspaces({}, held('net [prod]')),
      await workspaces({ app: readsProd }, held('app')),
    ]) {
      expect(wavesOf(assessment)).toEqual([])
      expect(unplannedOf(assessment)['net [dev]']).toMatch(
        /shares `net\/.terraform-version:1` with `net \[prod\]`.*audit/,
      )
    }
  })

  it('go together although the scope names only one', async () => {
    expect(wavesOf(await workspaces({}, { config: 'plan: { scope: ["net [dev]"] }' }))[0]).toHaveLength(2)
  })
})

it('is quiet for stacks that inherit a pin, since each can override it', async () => {
  const stacks = { a: { writtenBy: '1.5.7' }, b: { writtenBy: '1.5.7', code: requires('< 1.6') } }
  const assessment = await assessStacks('1.9.8', stacks, { files: { '.terraform-version': '1.5.7' } })
  expect(verdictsOf(assessment)).toEqual({ a: 'ready', b: 'needs-work' })
})
