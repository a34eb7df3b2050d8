import { describe, expect, it } from 'vitest'
import { isClean } from '@/lib/modules/tag-jump'
import { describeTypeChange, onlyWidens } from '@/lib/modules/variable-types'
import { fleetOf, keyOf, remoteState } from '../support/readiness'
import { jumpTo, output, scanCaller, scanUnit, unit, USES, variable } from './support'

async function breaks(scan, [before, after], spec = {}, more = {}) {
  const scanned = await scan({ 'v1.0.0': { 'main.tf': before }, 'v2.0.0': { 'main.tf': after } }, spec, more)
  return jumpTo(scanned, 'v2.0.0').breaking.map(({ kind, name }) => `${kind} ${name}`)
}

const optional = (name, type = 'any') => variable(name, `type = ${type}\ndefault = null`)

describe.each(USES)('through $way', ({ scan }) => {
  it('a required variable breaks a caller that does not pass it', async () => {
    const revisions = [optional('a') + optional('b'), variable('a') + variable('b') + variable('c') + optional('d')]
    expect(await breaks(scan, revisions, { inputs: 'a = 1' })).toEqual(['required-variable b', 'required-variable c'])
  })

  it('a removed variable breaks a caller that passes it', async () => {
    expect(await breaks(scan, [optional('a') + optional('b'), ''], { inputs: 'a = 1' })).toEqual(['removed-variable a'])
  })

  it('a changed type breaks a caller that passes the variable', async () => {
    const all = (type) => optional('a', type) + optional('b', type)
    expect(await breaks(scan, [all('list(string)'), all('map(string)')], { inputs: 'a = []' })).toEqual([
      'changed-type a',
    ])
  })
})

it('a variable that loses its type breaks only a unit, whose inputs arrive as text', async () => {
  const revisions = [variable('a', 'type = list(string)'), variable('a')]
  expect(await breaks(scanCaller, revisions, { inputs: 'a = []' })).toEqual([])
  expect(await breaks(scanUnit, revisions, { inputs: 'a = []' })).toEqual(['changed-type a'])
})

it('a unit passes variables through its variable files too', async () => {
  expect(await breaks(scanUnit, ['', variable('a')], { files: { 'terraform.tfvars': 'a = 1' } })).toEqual([])
})

it('every change to a variable counts for a unit whose inputs are not known', async () => {
  const files = { 'terraform.tfvars': 'a = = 1' }
  expect(await breaks(scanUnit, [optional('a'), variable('b')], { files })).toEqual([
    'required-variable b',
    'removed-variable a',
  ])
})

it.each([
  ['list(string)', 'list(any)', true],
  ['object({a = string})', 'object({a = string, b = optional(number)})', true],
  ['map(object({a = string}))', 'map(object({a = optional(string)}))', true],
  ['tuple([string, bool])', 'tuple([string, any])', true],
  ['list(any)', 'list(string)', false],
  ['list(string)', 'set(string)', false],
  ['any', 'string', false],
  ['string', 'number', false],
  ['object({a = string})', 'object({a = string, b = number})', false],
  ['object({a = optional(string)})', 'object({a = string})', false],
  ['object({a = string, b = string})', 'object({a = string})', false],
  ['tuple([string])', 'tuple([string, string])', false],
])('%s to %s only widens: %s', (from, to, expected) => {
  expect(onlyWidens(from, to)).toBe(expected)
})

it('names the attributes in which two long types differ', () => {
  const type = (attributes) => `list(object({description = string, enabled = bool, ${attributes}}))`
  expect(describeTypeChange(type('port = string'), type('port = number, zone = string'))).toBe(
    'changes in `port` and `zone`',
  )
  expect(describeTypeChange('string', 'number')).toBe('changes from `string` to `number`')
})

describe('a removed output', () => {
  const revisions = [output('a') + output('b') + output('c'), output('c')]
  const [ONE, BOTH] = [['removed-output a'], ['removed-output a', 'removed-output b']]

  it.each([
    ['module.svc.a', '', ONE],
    ['module.svc[0].a', 'count = 1', ONE],
    ['module.svc[*].a', 'count = 1', ONE],
    ['module.svc.c', '', []],
    ['module.svc', '', BOTH],
    ['[for each in module.svc : each.a]', 'count = 1', BOTH],
    ['1\n  depends_on = [module.svc]', '', []],
  ])('and a caller that takes %s', async (value, inputs, expected) => {
    expect(await breaks(scanCaller, revisions, { inputs, code: output('x', value) })).toEqual(expected)
  })

  it.each([
    ['dependency.app.outputs.a', ONE],
    ['dependency.app.outputs.c', []],
    ['lookup(dependency.app.outputs, "a")', ONE],
    ['jsonencode(dependency.app.outputs)', BOTH],
  ])('and a unit that depends on it with %s', async (value, expected) => {
    const consumer = unit('web', { code: 'dependency "app" { config_path = "../app" }', inputs: `x = ${value}` })
    expect(await breaks(scanUnit, revisions, {}, consumer)).toEqual(expected)
  })

  it.each([
    ['outputs.a', ONE],
    ['outputs', BOTH],
  ])('and a stack that reads its state’s %s', async (value, expected) => {
    const code = remoteState('app', `"${keyOf('app')}"`) + output('x', `data.terraform_remote_state.app.${value}`)
    expect(await breaks(scanUnit, revisions, {}, fleetOf({ web: { version: '1.9.8', code } }))).toEqual(expected)
  })

  it('counts when a reader’s code is out of sight', async () => {
    const stateOnly = fleetOf({ web: { version: '1.9.8', code: null, reads: ['app'] } })
    const partner = { config: 'partners: [{ name: acme, version: 1.9.8, reads: "s3://states/app.tfstate" }]' }
    expect(await breaks(scanUnit, revisions, {}, stateOnly)).toEqual(BOTH)
    expect(await breaks(scanUnit, revisions, {}, partner)).toEqual(BOTH)
  })
})

describe('a provider constraint', () => {
  const needs = (version) =>
    version
      ? `terraform {\n  required_providers {\n    aws = { source = "hashicorp/aws", version = "${version}" }\n  }\n}\n`
      : ''
  const lock = (version) => ({
    files: { '.terraform.lock.hcl': `provider "registry.terraform.io/hashicorp/aws" {\n  version = "${version}"\n}\n` },
  })

  it.each([
    ['raised, with no lock file', '>= 4.0', '>= 5.0', {}, true],
    ['raised past the locked version', '>= 4.0', '>= 5.0', lock('4.67.0'), true],
    ['raised, but not past the locked version', '>= 4.0', '>= 5.0', lock('5.1.0'), false],
    ['capped below the locked version', '>= 4.0', '~> 4.0', lock('5.1.0'), true],
    ['lowered', '>= 4.0', '>= 3.0', {}, false],
    ['new, against the caller’s own', null, '>= 5.0', { code: needs('~> 4.0') }, true],
    ['new, within the caller’s own', null, '> 4.2.0', { code: needs('~> 4.0') }, false],
  ])('%s', async (_, before, after, spec, isBreaking) => {
    const found = await breaks(scanCaller, [needs(before), needs(after)], spec)
    expect(found).toEqual(isBreaking ? ['provider-constraint hashicorp/aws'] : [])
  })
})

it('no jump from a ref that is missing is called clean', async () => {
  const jump = jumpTo(await scanCaller({ 'v2.0.0': { 'main.tf': variable('a') } }), 'v2.0.0')
  expect(jump.doubts).toEqual([expect.stringContaining('what the change breaks is not known')])
  expect(isClean(jump)).toBe(false)
})
