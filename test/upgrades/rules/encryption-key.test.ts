import { expect, it } from 'vitest'
import { assessStacks, findingsOf, verdictsOf } from '../../support/readiness'

const ENCRYPTED = { pin: 'tofu-1.9.1', state: '{"serial":1,"encrypted_data":"AAAA","encryption_version":"v0"}' }
const encryption = (block) => ({
  'encryption.tofu': `terraform {\n  encryption {\n    ${block}\n  }\n}\n`,
})
const KEY = encryption('remote_state_data_sources {\n default {\n method = method.aes_gcm.main\n}\n}')
const ENCRYPTS = encryption('state {\n method = method.aes_gcm.main\n}')

it.each([
  ['1.5.7', {}, 'unverified', 'broken'],
  ['1.5.7', KEY, 'ready', 'broken'],
  ['tofu-1.8.0', {}, 'unverified', 'unknown'],
  ['tofu-1.8.0', KEY, 'ready', 'ok'],
])('a reader of encrypted state on %s with %j is %s, and its read is %s', async (version, files, verdict, status) => {
  const assessment = await assessStacks('tofu-1.9.1', { net: ENCRYPTED, app: { version, files, reads: ['net'] } })
  expect(verdictsOf(assessment).app).toBe(verdict)
  expect(assessment.view.edges).toMatchObject([{ status }])
})

it('a move that first encrypts the state is a gap for each reader with no key', async () => {
  const assessment = await assessStacks('tofu-1.9.1', {
    net: { version: '1.5.7', files: ENCRYPTS },
    app: { version: 'tofu-1.9.1', reads: ['net'] },
    db: { version: 'tofu-1.9.1', reads: ['net'], files: KEY },
  })
  expect(findingsOf(assessment, 'net', 'encryption-key')).toMatchObject([{ severity: 'gap', related: ['app'] }])
})

it('is quiet for a state that is not encrypted', async () => {
  const assessment = await assessStacks('tofu-1.9.1', { net: 'tofu-1.8.0', app: { version: '1.5.7', reads: ['net'] } })
  expect(verdictsOf(assessment)).toEqual({ app: 'ready', net: 'ready' })
})
