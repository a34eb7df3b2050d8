import { describe, expect, it } from 'vitest'
import { output, resource, scanUnit, USES, variable } from '../../modules/support'
import { needsProvider, sensitive, upgrade } from '../module/support'

const BREAKS = ['blocker module-interface']

describe.each(USES)('through $way', ({ scan }) => {
  it('reports a new required input and a removed one, once', async () => {
    const { found, text, verdict } = await upgrade([variable('a'), variable('b')], { inputs: 'a = 1' }, {}, scan)
    expect([verdict, found]).toEqual(['needs-work', BREAKS])
    expect(text).toContain('`b` is a new required variable and the variable `a` is gone')
  })

  it('is ready when nothing that it uses changes', async () => {
    const revisions = [
      variable('a') + variable('b', 'default = 1') + output('x'),
      variable('a') + variable('c', 'default = 1'),
    ]
    expect(await upgrade(revisions, { inputs: 'a = 1' }, {}, scan)).toMatchObject({
      verdict: 'ready',
      current: 'v1.0.0',
    })
  })

  it('reports a new provider alias', async () => {
    const { found, text } = await upgrade(['', needsProvider('configuration_aliases = [aws.east]')], {}, {}, scan)
    expect(found).toEqual(BREAKS)
    expect(text).toContain('`aws.east`')
  })
})

it('counts a new empty provider block as an alias to pass', async () => {
  const revisions = ['', 'provider "aws" {\n  alias = "east"\n}\n']
  expect((await upgrade(revisions)).found).toEqual(BREAKS)
  expect((await upgrade(revisions, { inputs: 'providers = { aws.east = aws }' })).found).toEqual([])
})

it('points at the line that reads a removed output', async () => {
  const { findings } = await upgrade([output('id'), ''], { code: output('o', 'module.svc.id') })
  expect(findings).toMatchObject([{ evidence: [{ line: 1 }, { file: 'app/main.tf', line: 6 }] }])
})

it('sees the output behind a key that is written as an attribute', async () => {
  const spec = { inputs: 'for_each = { k = 1 }', code: output('o', 'module.svc.k.id') }
  expect((await upgrade([output('id'), ''], spec)).found).toEqual(BREAKS)
})

it('doubts where outputs are passed on whole, or inputs are not known', async () => {
  expect((await upgrade([output('id'), ''], { code: output('o', 'module.svc') })).found).toEqual([
    'gap module-interface',
  ])
  const { verdict, found } = await upgrade(
    ['', variable('a')],
    { files: { 'terraform.tfvars': 'a = = 1' } },
    {},
    scanUnit,
  )
  expect([verdict, found[0]]).toEqual(['unverified', expect.stringMatching(/^gap/)])
})

it.each([
  ['a plain output', output('o', 'module.svc.id'), BREAKS],
  ['an output, through a local', `locals {\n  x = module.svc.id\n}\n${output('o', '[local.x]')}`, BREAKS],
  [
    'an output, through an argument',
    resource('r', 'triggers = { a = module.svc.id }') + output('o', 'null_resource.r.triggers'),
    BREAKS,
  ],
  ['for_each', resource('r', 'for_each = toset([module.svc.id])'), BREAKS],
  ['a sensitive output', sensitive('o', 'module.svc.id'), []],
  ['an argument alone', resource('r', 'triggers = { a = module.svc.id }') + output('o', 'null_resource.r.id'), []],
  ['nothing', '', []],
])('an output that becomes sensitive, and reaches %s', async (_, code, found) => {
  expect((await upgrade([output('id'), sensitive('id')], { code })).found).toEqual(found)
})
