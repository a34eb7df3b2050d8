import { expect, it } from 'vitest'
import { assessStacks, findingsOf, VALIDATION, verdictsOf } from '../../support/readiness'

const CUT_OFF = '{"version": 4, "terraform_version": "1.5'
const BROKEN = 'resource "a" {'
const net = { version: '1.5.7', code: VALIDATION }
const lost = { code: null, state: CUT_OFF }

it('is a gap on exactly the upgrades that lock a release out, when a state without code is unread', async () => {
  const stacks = { lost, net, plain: '1.5.7' }
  const assessment = await assessStacks('1.9.8', stacks)
  expect(findingsOf(assessment, 'net', 'unread-reader')).toMatchObject([{ severity: 'gap', related: ['lost'] }])
  expect(verdictsOf(assessment)).toMatchObject({ net: 'unverified', plain: 'ready' })
  expect(verdictsOf(await assessStacks('1.6.6', stacks)).net).toBe('ready')
})

it.each([
  ['1.5.6', 'unverified'],
  ['1.5.7', 'ready'],
])('goes by the version of a stack with a broken file: %s leaves the other %s', async (version, verdict) => {
  const app = { version, files: { 'reads.tf': BROKEN } }
  expect(verdictsOf(await assessStacks('1.9.8', { app, net })).net).toBe(verdict)
})

it('counts a folder that gave no stack, unless it holds shared code', async () => {
  const verdictWith = async (path: string) =>
    verdictsOf(await assessStacks('1.9.8', { net }, { files: { [path]: BROKEN } })).net
  expect([await verdictWith('app/main.tf'), await verdictWith('examples/a/main.tf')]).toEqual(['unverified', 'ready'])
})

it.each(['retired: lost', 'waivers: [{ rule: unreadable-state, stacks: lost, reason: checked }]'])(
  'is closed by %s',
  async (config) => {
    expect(verdictsOf(await assessStacks('1.9.8', { lost, net }, config)).net).toBe('ready')
  },
)
