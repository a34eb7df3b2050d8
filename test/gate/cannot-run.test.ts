import { describe, expect, it } from 'vitest'
import { MODULES } from '../support/fleet'
import { callOf, EIP, lock, lockedAt, needs, stateHolding } from '../support/providers'
import { fleetOf, requires, type StackSpec } from '../support/readiness'
import type { Files } from '../support/temporary'
import { type Asked, gate, judge, placesOf, pullRequest } from './support'

const RUNS: Asked = { conditions: ['cannot-run'] }
const modules = {
  vpc: {
    'v1.0.0': { 'main.tf': 'variable "old" { default = 1 }\n' },
    'v2.0.0': { 'main.tf': 'variable "old" { default = 1 }\nvariable "cidr" {}\n' },
    'v3.0.0': { 'main.tf': '' },
    'v4.0.0': { 'main.tf': `variable "old" { default = 1 }\n${requires('>= 1.10')}` },
    'v5.0.0': { 'main.tf': `variable "old" { default = 1 }\n${needs('>= 6.0')}` },
  },
}
const call = (tag: string): Files => ({ 'vpc.tf': callOf('vpc', tag).replace('\n}', '\n  old = 2\n}') })
const inApp = (files: Files): Files =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`app/${name}`, text]))
const calling = lockedAt('5.100.0', '', call('v1.0.0'))
const IMPORT = 'import {\n to = null_resource.a\n id = "1"\n}\nresource "null_resource" "a" {}\n'

it.each<[string, StackSpec, Files, string, string]>([
  [
    'a pin that the constraint refuses',
    { version: '1.5.7', code: requires('< 1.6') },
    { '.terraform-version': '1.9.8' },
    'required-version',
    '.terraform-version:1',
  ],
  [
    'a constraint that refuses the pin',
    { version: '1.5.7' },
    { 'a.tf': requires('>= 1.6') },
    'required-version',
    'a.tf:2',
  ],
  ['a block that the pin does not know', { version: '1.3.9' }, { 'a.tf': IMPORT }, 'language', 'a.tf:1'],
  [
    'a pin that has lost a function',
    { version: '0.14.11', code: 'locals { a = list(1) }\n' },
    { '.terraform-version': '1.5.7' },
    'language',
    '.terraform-version:1',
  ],
  [
    'a pin that refuses the state',
    { version: '0.12.31', hasResource: true },
    { '.terraform-version': '1.5.7' },
    'legacy-providers',
    '.terraform-version:1',
  ],
  ['a tag with a new required input', calling, call('v2.0.0'), 'module-call', 'vpc.tf:2'],
  ['a tag without an input that is passed', calling, call('v3.0.0'), 'module-call', 'vpc.tf:2'],
  ['a tag that needs a newer binary', calling, call('v4.0.0'), 'required-version', 'vpc.tf:2'],
  ['a tag that needs a newer provider', calling, call('v5.0.0'), 'provider-conflict', 'vpc.tf:2'],
  ['a tag that does not exist', calling, call('v9.0.0'), 'missing-ref', 'vpc.tf:2'],
  [
    'a constraint that leaves the lock file behind',
    lockedAt('5.100.0'),
    { 'versions.tf': needs('~> 6.0') },
    'provider-conflict',
    'versions.tf:5',
  ],
  [
    'a provider whose schema refuses the code',
    lockedAt('5.100.0', EIP),
    { 'versions.tf': needs('~> 6.0'), ...lock('6.46.0') },
    'locked-provider',
    '.terraform.lock.hcl:2',
  ],
  [
    'the same with no lock file',
    { version: '1.9.8', code: EIP, files: { 'versions.tf': needs('~> 5.0') } },
    { 'versions.tf': needs('~> 6.0') },
    'locked-provider',
    'versions.tf:5',
  ],
  [
    'a provider that lacks a type in the state',
    { ...lockedAt('5.100.0'), state: stateHolding(['aws_simpledb_domain.a']) },
    { 'versions.tf': needs('~> 6.0'), ...lock('6.46.0') },
    'provider-state',
    '.terraform.lock.hcl:2',
  ],
])('fails %s, at the changed line', async (_, app, change, rule, place) => {
  const request = pullRequest(fleetOf({ app }, { modules }), inApp(change))
  const { result, summary } = await judge(request, RUNS)
  expect([summary, result.occurrences.get('cannot-run')![0].rule, placesOf(result)[0]]).toEqual([
    ['failed', 'cannot-run app'],
    rule,
    `app/${place}`,
  ])
  expect((await judge(request, { ...RUNS, base: null })).summary).toEqual(['failed', 'cannot-run app'])
  request.repo.commit()
  request.repo.commit({ 'app/more.tf': 'locals {}\n' })
  expect((await judge(request, { ...RUNS, base: 'HEAD^' })).summary).toEqual(['passed'])
})

it('passes upgrades that work, and needs no state', async () => {
  const { files } = fleetOf({ app: lockedAt('5.31.0', EIP) })
  expect((await gate({ files }, inApp({ ...lock('5.100.0'), '.terraform-version': '1.10.3' }), RUNS)).summary).toEqual([
    'passed',
  ])
})

it('does not judge a new series that its tables lack, but passes later changes on it', async () => {
  const pinned = (version: string) => fleetOf({ app: { pin: version, writtenBy: '1.9.8' } })
  const { summary, result } = await gate(pinned('1.9.8'), { 'app/.terraform-version': '1.99.0' }, RUNS)
  expect(summary).toEqual(['not-judged', '? app unconfirmed-language'])
  expect(result.gaps.get('cannot-run')![0].place).toMatchObject({ file: 'app/.terraform-version' })
  expect((await gate(pinned('1.99.0'), { 'app/.terraform-version': '1.99.1' }, RUNS)).summary).toEqual(['passed'])
})

it('warns of what a new pin deprecates, and guesses no release for a stack that loses its pin', async () => {
  const { files } = fleetOf({ app: { pin: '0.13.7', code: 'provider "null" { version = "2.1.2" }\n' } })
  expect((await gate({ files }, { 'app/.terraform-version': '1.5.7' }, RUNS)).summary).toEqual(['passed', '! app'])
  expect((await gate({ files }, { 'app/.terraform-version': null }, RUNS)).summary).toEqual(['passed'])
})

describe('a tag that keeps every name', () => {
  const module = (type: string, sensitive: boolean): Files => ({
    'main.tf': `variable "old" { type = ${type} }\noutput "id" {\n value = 1\n sensitive = ${sensitive}\n}\n`,
  })
  const tags = { 'v1.0.0': module('number', false), 'v2.0.0': module('number', true), 'v3.0.0': module('bool', false) }
  const output = (sensitive: boolean): Files => ({
    'out.tf': `output "id" {\n value = module.vpc.id\n sensitive = ${sensitive}\n}\n`,
  })
  const app = { version: '1.9.8', files: { ...call('v1.0.0'), ...output(false) } }
  const upgrade = (change: Files) => gate(fleetOf({ app }, { modules: { vpc: tags } }), inApp(change), RUNS)

  it('fails if an output that the stack passes on becomes sensitive, unless the change follows it', async () => {
    const { summary, result } = await upgrade(call('v2.0.0'))
    expect([summary, placesOf(result)]).toEqual([['failed', 'cannot-run app'], ['app/vpc.tf:2']])
    expect((await upgrade({ ...call('v2.0.0'), ...output(true) })).summary).toEqual(['passed'])
  })

  it('warns of an input with another type', async () => {
    expect((await upgrade(call('v3.0.0'))).summary).toEqual(['passed', '! app'])
  })
})

it('lists a provider with no schema as not checked, and fails nothing', async () => {
  const app = lockedAt('acme/cloud@1.0.0', 'resource "cloud_a" "b" {\n anything = 1\n}\n')
  const { summary, text } = await gate(fleetOf({ app }), inApp(lock('1.2.0', 'acme/cloud')), RUNS)
  expect([summary, text]).toEqual([
    ['passed'],
    expect.stringMatching(/Not checked[^]*acme\/cloud, since there is no schema of 1\.2\.0/),
  ])
})

it('passes a change that corrects one of two wrong inputs', async () => {
  const wrong = (inputs: string) => ({ 'vpc.tf': callOf('vpc', 'v3.0.0').replace('\n}', `\n${inputs}\n}`) })
  const fleet = fleetOf({ app: { version: '1.9.8', files: wrong('a = 1\nb = 2') } }, { modules })
  expect((await gate(fleet, inApp(wrong('a = 1')), RUNS)).summary).toEqual(['passed'])
})

it('does not judge what only some of the releases that an unpinned stack may run refuse', async () => {
  const fleet = fleetOf({ app: { writtenBy: '1.3.9' } })
  expect((await gate(fleet, { 'app/a.tf': IMPORT }, RUNS)).summary).toEqual(['not-judged', '? app language'])
  expect((await gate(fleet, { 'app/a.tf': 'locals { a = list(1) }\n' }, RUNS)).summary).toEqual([
    'failed',
    'cannot-run app',
  ])
})

describe('a Terragrunt source with a new required input', () => {
  const source = (tag: string, more = ''): Files => ({
    'terragrunt.hcl': `terraform { source = "git::${MODULES}/vpc.git?ref=${tag}" }\n${more}`,
  })
  const upgrade = async (files: Files, change: Files) =>
    (await gate(fleetOf({ app: { version: '1.9.8', files } }, { modules }), inApp(change), RUNS)).summary

  it('fails, unless the change gives it', async () => {
    expect(await upgrade(source('v1.0.0'), source('v2.0.0'))).toEqual(['failed', 'cannot-run app'])
    expect(await upgrade(source('v1.0.0'), source('v2.0.0', 'inputs = { cidr = "a" }\n'))).toEqual(['passed'])
  })

  it('is not judged in a unit that gets other inputs from outside the repo', async () => {
    const files = { 'vpc/main.tf': 'variable "password" {}\n', 'terragrunt.hcl': 'terraform { source = "./vpc" }\n' }
    expect(await upgrade(files, { 'vpc/more.tf': 'variable "token" {}\n' })).toEqual([
      'not-judged',
      '? app module-call',
    ])
    expect(await upgrade(files, { 'vpc/more.tf': 'locals {}\n' })).toEqual(['passed'])
  })
})
