import { expect, it } from 'vitest'
import { assessStacks, findingsOf, remoteState, stateOf, VALIDATION, verdictsOf } from '../../support/readiness'

const validating = { version: '1.5.7', code: VALIDATION }
const fleet = (version: string, key: string) => ({
  app: { version, code: `variable "part" {}\n${remoteState('net', key)}` },
  'dev/net': validating,
  'prod/db': validating,
  'prod/net': validating,
  'test/net': '1.5.7',
})
const doubted = (assessment) =>
  Object.keys(verdictsOf(assessment)).filter((name) => findingsOf(assessment, name, 'unresolved-read').length > 0)

it.each([
  ['"${var.part}/net.tfstate"', ['dev/net', 'prod/net']],
  ['"prod/${var.part}"', ['prod/db', 'prod/net']],
  ['"p${var.part}/db.tfstate"', ['prod/db']],
  ['var.part', ['dev/net', 'prod/db', 'prod/net']],
])('a read of %s is a gap on the stacks that it could name and that could break it', async (key, names) => {
  const assessment = await assessStacks('1.9.8', fleet('1.5.6', key))
  expect(doubted(assessment)).toEqual(names)
  expect(findingsOf(assessment, names[0], 'unresolved-read')).toMatchObject([{ severity: 'gap', related: ['app'] }])
})

it('is quiet for a reader on 1.5.7', async () => {
  expect(doubted(await assessStacks('1.9.8', fleet('1.5.7', 'var.part')))).toEqual([])
})

it('is quiet once the reader’s state records where the read pointed', async () => {
  const stacks = fleet('1.5.6', 'var.part')
  const app = {
    ...stacks.app,
    code: stacks.app.code.replace('"net"', '"read0"'),
    state: stateOf('app', '1.5.6', { reads: ['dev/net'] }),
  }
  expect(verdictsOf(await assessStacks('1.9.8', { ...stacks, app }))).toMatchObject({
    'dev/net': 'blocked',
    'prod/net': 'ready',
  })
})

it.each([
  ['http', 'unverified'],
  ['pg', 'ready'],
])('takes any read of %s as one that could name a state on http, and leaves its stack %s', async (backend, verdict) => {
  const files = {
    'net/.terraform-version': '1.5.7',
    'net/main.tf': `terraform {\n  backend "http" {}\n}\n${VALIDATION}`,
  }
  const code = `data "terraform_remote_state" "net" {\n  backend = "${backend}"\n}\n`
  const config = 'waivers: [{ rule: no-state, stacks: [net], reason: checked by hand }]'
  const assessment = await assessStacks('1.9.8', { app: { version: '1.5.6', code } }, { files, config })
  expect(verdictsOf(assessment).net).toBe(verdict)
})
