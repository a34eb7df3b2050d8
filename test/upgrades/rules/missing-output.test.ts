import { expect, it } from 'vitest'
import { hazards } from '@/lib/analysis'
import { assessStacks, findingsOf, type StackSpec, stateOf } from '../../support/readiness'

const app = { version: '1.5.7', reads: ['net'], code: 'locals { id = data.terraform_remote_state.read0.outputs.id }\n' }
const holding = (...names: string[]): string =>
  JSON.stringify({
    ...JSON.parse(stateOf('net', '1.5.7')),
    outputs: Object.fromEntries(names.map((name) => [name, {}])),
  })

it.each<[string, StackSpec, string | null]>([
  ['code that lacks it', { state: holding() }, 'It cannot be planned.'],
  ['code that lacks it, and a state that has it', { state: holding('id') }, 'after the next apply'],
  ['no code, and a state that lacks it', { state: holding('other'), code: null }, 'It cannot be planned.'],
  ['no code, and a state that has it', { state: holding('id'), code: null }, null],
  ['code that adds it', { state: holding(), code: 'output "id" { value = 1 }\n' }, null],
  ['a file that does not parse', { state: holding(), files: { 'outputs.tf': 'output "id" ' } }, null],
])('judges a producer with %s', async (_, net, words) => {
  const assessment = await assessStacks('1.9.8', { app, net: { version: '1.5.7', ...net } })
  const expected = words ? [{ severity: 'warning', related: ['net'], message: expect.stringContaining(words) }] : []
  expect(findingsOf(assessment, 'app', 'missing-output')).toMatchObject(expected)
  expect(hazards(assessment.view)).toHaveLength(expected.length)
})

it.each([
  ['app', 'net'],
  ['net', 'app'],
])('is waived on %s', async (stack, other) => {
  const config = `waivers: [{ rule: missing-output, stacks: ${stack}, related: ${other}, reason: known }]`
  const assessment = await assessStacks('1.9.8', { app, net: '1.5.7' }, config)
  expect(findingsOf(assessment, 'app', 'missing-output')).toMatchObject([{ severity: 'note' }])
  expect(hazards(assessment.view)).toEqual([])
})
