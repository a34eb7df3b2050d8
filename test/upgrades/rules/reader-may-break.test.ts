import { expect, it } from 'vitest'
import { MODULES } from '../../support/fleet'
import { assessStacks, findingsOf, wavesOf } from '../../support/readiness'

const UNREAD = `module "vpc" {\n  source = "git::${MODULES}/missing.git?ref=v1"\n}\n`
const fleet = (reader: string, net: object) => ({
  app: { version: reader, reads: ['net'] },
  net: { code: UNREAD, ...net },
})

it('doubts unread code for a reader on 1.5.6, not 1.5.7, and plans that reader first', async () => {
  const assessment = await assessStacks('1.9.8', {
    ...fleet('1.5.6', { version: '1.5.7' }),
    safe: { version: '1.5.7', reads: ['net'] },
  })
  expect(findingsOf(assessment, 'net', 'reader-may-break')).toMatchObject([{ severity: 'gap', related: ['app'] }])
  expect(wavesOf(assessment)).toEqual([['app 1.9.8', 'safe 1.9.8'], ['net 1.9.8']])
})

it('doubts check blocks that only the pinned release could have recorded', async () => {
  const assessment = await assessStacks('1.6.6', fleet('1.3.9', { pin: '1.5.7', writtenBy: '1.3.9' }))
  expect(findingsOf(assessment, 'net', 'reader-may-break')[0].message).toContain('check blocks')
})

it('doubts unread code although the last apply recorded no validation, since one may have been added', async () => {
  expect(
    findingsOf(await assessStacks('1.9.8', fleet('1.5.6', { version: '1.7.5' })), 'net', 'reader-may-break'),
  ).toHaveLength(1)
})

it.each([
  ['it has no code, and its state would show validations and shows none', '1.9.8', { version: '1.7.5', code: null }],
  ['the target records no validations', '1.6.6', { version: '1.5.7' }],
])('is quiet when %s', async (_, target, net) => {
  expect(findingsOf(await assessStacks(target, fleet('1.5.6', net)), 'net', 'reader-may-break')).toEqual([])
})
