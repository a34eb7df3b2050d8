import { describe, expect, it } from 'vitest'
import { setup, steps } from '../../ci/support'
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

describe('stacks with several lines in CI', () => {
  const job = (version: string, ...commands: string[]) =>
    steps(setup(version), ...commands.map((command) => `run: terraform -chdir=${command}`))
  const assess = (workflows: string[]) => {
    const files = Object.fromEntries(workflows.map((text, index) => [`.github/workflows/${index}.yml`, text]))
    const stacks = Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [name, { writtenBy: '1.5.7' }]))
    return assessStacks('1.9.8', stacks, { files })
  }
  const groupsOf = (assessment) => wavesOf(assessment).flatMap((wave) => wave.filter((step) => step.includes('group')))

  it('are one group if any line ties them together, also through a third stack', async () => {
    const assessment = await assess([
      job('1.5.7', 'a apply', 'b apply'),
      job('1.5.7', 'c apply', 'd plan'),
      job('1.5.7', 'b plan', 'c plan'),
    ])
    expect(groupsOf(assessment)).toEqual(['a', 'b', 'c', 'd'].map((name) => `${name} 1.9.8 group-1`))
  })

  it('are one group by the line of a job that disagrees', async () => {
    const assessment = await assess([
      job('1.5.7', 'a apply'),
      job('1.5.7', 'b apply'),
      job('1.5.5', 'a plan', 'b plan'),
    ])
    expect(groupsOf(assessment)).toEqual(['a 1.9.8 group-1', 'b 1.9.8 group-1'])
    expect(findingsOf(assessment, 'a', 'shared-pin')).toMatchObject([
      { evidence: [{ file: '.github/workflows/2.yml' }] },
    ])
  })
})
