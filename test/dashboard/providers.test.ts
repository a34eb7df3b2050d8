import { expect, it } from 'vitest'
import { providersOf } from '@/lib/dashboard/providers'
import { assessStacks } from '../support/readiness'

const needs = (version) =>
  `terraform {\n  required_providers {\n    null = { source = "hashicorp/null", version = "${version}" }\n  }\n}\n`
const locks = (version) => ({
  '.terraform.lock.hcl': `provider "registry.terraform.io/hashicorp/null" {\n  version = "${version}"\n}\n`,
})

it('groups the stacks of a provider by lock file and constraint, and finds those that nothing holds', async () => {
  const version = '1.5.7'
  const { view } = await assessStacks('1.9.8', {
    bounded: { version, reads: ['free'], code: needs('~> 3.0') },
    free: { version, code: needs('>= 3.0') },
    newer: { version, code: needs('>= 3.0'), files: locks('3.10.0') },
    older: { version, code: needs('>= 3.0'), files: locks('3.9.0') },
    orphan: { version: '0.12.31', code: null, reads: ['free'], hasResource: true },
  })
  const [provider, ...others] = providersOf(view)
  expect([provider.name, provider.stacks.length, others]).toEqual(['hashicorp/null', 5, []])
  expect(provider.groups.map(({ key, stacks }) => `${key}: ${stacks.map((id) => view.nameOf(id)).join(' ')}`)).toEqual([
    'locked 3.9.0: older',
    'locked 3.10.0: newer',
    'constraint >= 3.0: free newer older',
    'constraint ~> 3.0: bounded',
    'unbounded: free',
    'state-only: orphan',
  ])
})
