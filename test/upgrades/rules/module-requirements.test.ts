import { expect, it } from 'vitest'
import { CHECK, requires } from '../../support/readiness'
import { needsProvider, upgrade } from '../module/support'

const aws = (constraint: string) => needsProvider(`version = "${constraint}"`)
const lock = (version: string) => ({
  '.terraform.lock.hcl': `provider "registry.terraform.io/hashicorp/aws" {\n  version = "${version}"\n}\n`,
})

it('needs a binary that the new tag admits, and names its line', async () => {
  const { verdict, findings } = await upgrade(['', requires('>= 1.5')], { version: '1.3.9' })
  expect(verdict).toBe('needs-work')
  expect(findings).toMatchObject([
    {
      rule: 'module-requirements',
      evidence: [{ repo: 'live' }, { module: { ref: 'v2.0.0' }, file: 'main.tf', line: 3 }],
    },
  ])
  expect((await upgrade(['', requires('>= 1.5')], { version: '1.5.7' })).verdict).toBe('ready')
})

it('needs a binary that has the new tag’s syntax', async () => {
  expect((await upgrade(['', CHECK], { version: '1.3.9' })).found).toEqual(['blocker module-requirements'])
})

it('doubts an unpinned stack that may run a binary which the tag refuses', async () => {
  expect((await upgrade(['', requires('< 1.6')], { pin: null })).found).toEqual(['gap module-requirements'])
})

it.each([
  ['a lock that it refuses', { files: lock('4.67.0') }, '>= 4.0', 'needs-work'],
  ['a lock that it admits', { files: lock('5.1.0') }, '>= 4.0', 'ready'],
  ['no lock', {}, '>= 4.0', 'unverified'],
  ['no lock, and an own constraint that is as high', { code: aws('~> 5.0') }, '>= 4.0', 'ready'],
  ['no lock, and an old tag that kept the provider lower', {}, '~> 4.0', 'needs-work'],
])('a higher provider version, with %s', async (_, spec, before, verdict) => {
  expect((await upgrade([aws(before), aws('>= 5.0')], spec)).verdict).toBe(verdict)
})
