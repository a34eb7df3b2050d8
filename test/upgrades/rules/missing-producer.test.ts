import { expect, it } from 'vitest'
import { assessStacks, findingsOf, remoteState, type StackSpecs, stateOf, unitOf } from '../../support/readiness'

const version = '1.5.7'
const reading = remoteState('net', '"net.tfstate"')
const counted = (count: string): string => reading.replace('backend =', `count = ${count}\n backend =`)

it.each<[string, StackSpecs, string | null, string?]>([
  ['a state that is not in the bucket', { app: { version, code: reading } }, 's3://states/net.tfstate'],
  ['a state that has code', { app: { version, code: reading }, net: { pin: version } }, null],
  ['a state that has no code', { app: { version, code: reading }, net: { version, code: null } }, null],
  ['a bucket that was not scanned', { app: { version, code: remoteState('net', '"net"', '"other"') } }, null],
  ['a read with no instance', { app: { version, code: counted('0') } }, null],
  ['a read that may have no instance', { app: { version, code: `variable "n" {}\n${counted('var.n')}` } }, null],
  [
    'a read that only the state recalls',
    { app: { version, state: stateOf('app', version, { reads: ['net'] }) } },
    null,
  ],
  ['a unit that is gone', { app: { version, files: unitOf('net') } }, '`net`, where there is no unit'],
  [
    'a unit that is excluded',
    { app: { version, files: unitOf('net') }, net: { version, files: unitOf() } },
    null,
    'repos: [{ source: live, exclude: net }]',
  ],
])('judges %s', async (_, stacks, words, config) => {
  expect(findingsOf(await assessStacks('1.9.8', stacks, config), 'app', 'missing-producer')).toMatchObject(
    words ? [{ severity: 'warning', message: expect.stringContaining(words) }] : [],
  )
})
