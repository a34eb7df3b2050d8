import { expect, it } from 'vitest'
import { assessStacks, findingsOf, requires, VALIDATION, verdictsOf } from '../../support/readiness'

const net = { version: '1.2.9', code: VALIDATION }
const verdictFor = async (app: object, more?: string) =>
  verdictsOf(await assessStacks('1.9.8', { net, app: { reads: ['net'], ...app } }, more)).net

it('doubts an unpinned reader that a later release would make fragile, and lists those releases', async () => {
  const assessment = await assessStacks('1.9.8', { net, app: { writtenBy: '1.4.7', reads: ['net'] } })
  expect(findingsOf(assessment, 'net', 'unknown-reader')).toMatchObject([
    { severity: 'gap', related: ['app'], message: expect.stringContaining('fail after the upgrade: 1.5.0–1.5.6.') },
  ])
})

it.each([
  ['1.5.6', '', 'blocked'],
  ['1.5.7', '', 'ready'],
  ['1.2.9', '', 'unverified'],
  ['1.2.9', '< 1.3', 'ready'],
  ['1.2.9', '<= 1.3', 'unverified'],
  ['1.2.9', '~> 1.5', 'unverified'],
  ['1.2.9', '>= 1.5, < 1.5.7', 'blocked'],
  ['1.5.6', '>= 1.5.7', 'ready'],
])(
  'an unpinned reader last on %s with the constraint %j leaves its producer %s',
  async (writtenBy, constraint, verdict) => {
    expect(await verdictFor({ writtenBy, code: constraint && requires(constraint) })).toBe(verdict)
  },
)

it('doubts a reader whose state is newer than its pin, or whose pins conflict', async () => {
  expect(await verdictFor({ pin: '1.2.9', writtenBy: '1.5.6' })).toBe('unverified')
  expect(await verdictFor({ version: '1.5.7', files: { '.tool-versions': 'terraform 1.5.6\n' } })).toBe('unverified')
})

it('doubts a partner with no version', async () => {
  expect(await verdictFor({ version: '1.5.7' }, 'partners: [{ name: acme, reads: ["s3://states"] }]')).toBe(
    'unverified',
  )
})

it('trusts an attestation until another release writes the state', async () => {
  const attested = (date: string) => `attestations: [{ stacks: [app], version: 1.5.7, date: ${date} }]`
  expect(await verdictFor({ writtenBy: '1.5.6' }, attested(new Date().toISOString().slice(0, 10)))).toBe('ready')
  expect(await verdictFor({ writtenBy: '1.5.6' }, attested('2020-01-01'))).toBe('blocked')
})
