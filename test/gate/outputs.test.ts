// test/real/removed-outputs.test.ts holds Terraform and Terragrunt to the same cases.
import { describe, expect, it } from 'vitest'
import { outputNamesAlong, outputsWithReaders } from '@/lib/analysis'
import { flowsAt } from '@/lib/graph/flows'
import { BUCKET, MODULES } from '../support/fleet'
import { DEPENDENCY_CASES, type Expected, OTHER_OUTPUT, OUTPUTS, remoteStateCases } from '../support/output-cases'
import { backendOf, fleetOf, remoteState, type StackSpec, type StackSpecs, stateOf, unitOf } from '../support/readiness'
import type { Files } from '../support/temporary'
import { type Asked, gate, judge, placesOf, pullRequest, withOutputs } from './support'

const version = '1.9.8'
const net: StackSpec = {
  pin: version,
  state: withOutputs(stateOf('net', version), 'a', 'b'),
  files: { 'outputs.tf': OUTPUTS.b + OUTPUTS.a },
}
const REMOVAL = { 'net/outputs.tf': OUTPUTS.b }
const READS: Asked = { conditions: ['broken-read'] }
const OUTCOMES: Record<Expected, string[]> = {
  breaks: ['failed', 'broken-read net'],
  works: ['passed'],
  'unknown-set': ['passed', '! net'],
}
const reader = (files: Files): StackSpec => ({ version, files: { 'backend.tf': backendOf('app'), ...files } })
const using = (expression: string): StackSpec => ({
  version,
  reads: ['net'],
  code: `locals { x = ${expression.replaceAll('NET', 'data.terraform_remote_state.read0.outputs')} }\n`,
})

async function withAndWithoutBase(stacks: StackSpecs, change: Files): Promise<string[][]> {
  const request = pullRequest(fleetOf(stacks), change)
  return [(await judge(request, READS)).summary, (await judge(request, { ...READS, base: null })).summary]
}

describe('a removed output', () => {
  const locate = (producer: string) => `backend = "s3"\nconfig = { bucket = "${BUCKET}", key = "${producer}.tfstate" }`

  it.each(remoteStateCases(locate))('read through %s: %s', async (_, expected, files) => {
    const stacks = { net, db: { version, code: OTHER_OUTPUT }, app: reader(files) }
    expect(await withAndWithoutBase(stacks, REMOVAL)).toEqual([OUTCOMES[expected], OUTCOMES[expected]])
  })

  it.each(DEPENDENCY_CASES.map(([name, expected, files, loses]) => ({ name, expected, files, loses })))(
    'of a dependency with $name: $expected',
    async ({ expected, files, loses }) => {
      const stacks = { net: { ...net, files: { ...net.files, ...unitOf() } }, app: reader(files) }
      const change = loses ? { 'net/outputs.tf': '' } : REMOVAL
      expect(await withAndWithoutBase(stacks, change)).toEqual([OUTCOMES[expected], OUTCOMES[expected]])
    },
  )

  it('names every reader with its line, and points at the line that removes it', async () => {
    const apps = Object.fromEntries([1, 2, 3, 4, 5].map((number) => [`app${number}`, using('NET.a')]))
    const { text, result, reach } = await gate(fleetOf({ net, ...apps }), {
      'net/outputs.tf': `${OUTPUTS.b}${OUTPUTS.a.replace('"a"', '"renamed"')}`,
    })
    expect(text).toMatch(/net: It no longer has the output a, which 5 stacks read[^]*app5, at app5\/main\.tf:1/)
    expect(placesOf(result)).toEqual(['net/outputs.tf:2'])
    expect(reach).toEqual(['changed net', ...Object.keys(apps).map((name) => `reads ${name}`)])
  })

  it('gives the line of the input that reads it, and not that of `inputs`', async () => {
    const inputs = 'inputs = {\n b = dependency.net.outputs.b\n a = dependency.net.outputs.a\n}\n'
    const app = reader({ 'terragrunt.hcl': `dependency "net" { config_path = "../net" }\n${inputs}` })
    const { text } = await gate(fleetOf({ net: { ...net, files: { ...net.files, ...unitOf() } }, app }), REMOVAL)
    expect(text).toContain('app, at app/terragrunt.hcl:4')
  })

  it('passes when its readers change with it', async () => {
    const after = fleetOf({ app: using('NET.b') }).files!
    expect((await gate(fleetOf({ net, app: using('NET.a') }), { ...REMOVAL, ...after })).summary).toEqual(['passed'])
  })

  it('fails a tag of a Terragrunt source that drops it', async () => {
    const source = (tag: string) => `terraform { source = "git::${MODULES}/net.git?ref=${tag}" }\n`
    const modules = { net: { 'v1.0.0': { 'outputs.tf': OUTPUTS.a }, 'v2.0.0': { 'outputs.tf': OUTPUTS.b } } }
    const fleet = fleetOf(
      { net: { version, files: { 'terragrunt.hcl': source('v1.0.0') } }, app: using('NET.a') },
      { modules },
    )
    const { summary, result } = await gate(fleet, { 'net/terragrunt.hcl': source('v2.0.0') })
    expect([summary, placesOf(result)]).toEqual([OUTCOMES.breaks, ['net/terragrunt.hcl:1']])
  })

  it('fails under a condition that is not known, where a new use of an absent one only warns', async () => {
    const app = using('timestamp() == "" ? NET.a : ""')
    expect(await withAndWithoutBase({ net, app }, REMOVAL)).toEqual([OUTCOMES.breaks, OUTCOMES.breaks])
    const absent = fleetOf({ app: using('timestamp() == "" ? NET.z : ""') }).files!
    expect(await withAndWithoutBase({ net, app }, absent)).toEqual([OUTCOMES['unknown-set'], OUTCOMES['unknown-set']])
  })

  it('warns of a partner, and of a reader that only its state shows', async () => {
    const config = `partners: [{ name: acme, version: ${version}, reads: "s3://${BUCKET}/net*" }]`
    const { text, summary } = await gate(
      fleetOf({ net, theirs: { version, code: null, reads: ['net'] } }, { config }),
      REMOVAL,
    )
    expect(summary).toEqual(OUTCOMES['unknown-set'])
    expect(text).toMatch(/theirs reads its state[^]*acme reads its state/)
  })

  it.each<[string, StackSpec, string]>([
    ['a file that does not parse', { version, reads: ['net'], files: { 'more.tf': 'locals {' } }, 'unreadable-code'],
    [
      'its read in a module that was not fetched',
      {
        pin: version,
        state: stateOf('app', version, { reads: ['net'] }),
        code: `module "m" { source = "git::${MODULES}/absent.git" }\n`,
      },
      'unread-module',
    ],
  ])('is not judged for a reader with %s', async (_, app, rule) => {
    const expected = ['not-judged', `? app ${rule}`]
    expect(await withAndWithoutBase({ net, app }, REMOVAL)).toEqual([expected, expected])
    expect((await gate(fleetOf({ net, app }), { 'net/more.tf': OTHER_OUTPUT })).summary).toEqual(['passed'])
  })

  it('is not judged for a reader whose key is known only in part', async () => {
    const code = `variable "p" {}\n${remoteState('r', '"${var.p}.tfstate"')}locals { x = data.terraform_remote_state.r.outputs.a }\n`
    const { summary } = await gate(fleetOf({ net, app: { version, code } }), REMOVAL)
    expect(summary).toEqual(['not-judged', '? app unresolved-read'])
  })

  it('is not judged while the producer does not parse', async () => {
    const expected = ['not-judged', '? net unreadable-code']
    const change = { 'net/outputs.tf': 'output "b" {' }
    expect(await withAndWithoutBase({ net, app: using('NET.a') }, change)).toEqual([expected, expected])
  })
})

describe('a new use', () => {
  it.each<[string, StackSpec]>([
    ['code', net],
    ['only a state', { ...net, code: null }],
  ])('fails at its line if a producer with %s lacks the output', async (_, producer) => {
    const fleet = fleetOf({ net: producer, app: using('NET.a') })
    const { summary, result, text } = await gate(fleet, {
      'app/more.tf': `\n${using('NET.z').code}`.replace('x =', 'y ='),
    })
    expect([summary, placesOf(result)]).toEqual([OUTCOMES.breaks, ['app/more.tf:2']])
    expect(text).toContain('It has no output z, which app reads')
  })

  it('passes if the same change declares the output, and an old fault fails nothing', async () => {
    const change = { 'net/more.tf': OTHER_OUTPUT, 'app/more.tf': using('NET.c').code!.replace('x =', 'y =') }
    expect((await gate(fleetOf({ net, app: using('NET.z') }), change)).summary).toEqual(['passed'])
  })
})

describe('a producer that is gone', () => {
  const units = { net: { version, files: unitOf() }, app: { version, files: unitOf('net') } }

  it('fails the deletion of a unit that another depends on, unless the dependency goes too', async () => {
    const { summary, text, reach } = await gate(fleetOf(units), { net: null })
    expect([summary, reach]).toEqual([
      ['failed', 'broken-read app'],
      ['changed app', 'deleted net'],
    ])
    expect(text).toContain('It depends on net, where there is no unit')
    expect((await gate(fleetOf(units), { net: null, 'app/terragrunt.hcl': '' })).summary).toEqual(['passed'])
  })

  it('only warns with skip_outputs', async () => {
    const files = { 'terragrunt.hcl': 'dependency "net" {\n config_path = "../net"\n skip_outputs = true\n}\n' }
    expect((await gate(fleetOf({ ...units, app: { version, files } }), { net: null })).summary).toEqual([
      'passed',
      '! app',
    ])
  })

  it('fails a read of a state that neither exists nor has code, and passes one that has either', async () => {
    const fleet = fleetOf({ app: version, theirs: { version, code: null }, fresh: { pin: version } })
    const reading = async (name: string) =>
      (await gate(fleet, { 'app/read.tf': remoteState('r', `"${name}.tfstate"`) })).summary
    expect([await reading('typo'), await reading('theirs'), await reading('fresh')]).toEqual([
      ['failed', 'broken-read app'],
      ['passed'],
      ['passed'],
    ])
  })

  it('fails the deletion of a stack that was never applied, for a reader that the change leaves alone', async () => {
    const fleet = fleetOf({ net: { pin: version }, app: { version, reads: ['net'] } })
    expect((await gate(fleet, { net: null })).summary).toEqual(['failed', 'broken-read app'])
  })

  it('lists a read outside the listing as not checked', async () => {
    const { summary, text } = await gate(fleetOf({ app: '1.10.3' }), {
      'app/read.tf': remoteState('r', '"a"', '"other"'),
    })
    expect([summary, text]).toEqual([['passed'], expect.stringMatching(/Not checked[^]*s3:\/\/other\/a/)])
  })
})

it('gives each edge its outputs, and each output its readers', async () => {
  const stacks = {
    net: { ...net, code: OTHER_OUTPUT },
    app: using('[NET.a, try(NET.b, ""), NET.z]'),
    all: using('jsonencode(NET)'),
    theirs: { version, code: null, reads: ['net'] },
  }
  const { view } = await gate(fleetOf(stacks), {})
  const [app, producer] = ['app', 'net'].map((name) => view.stackFacts.find((facts) => facts.name === name)!)
  expect(
    Object.fromEntries(view.edges.map((edge) => [view.nameOf(edge.consumer), outputNamesAlong(view, edge)])),
  ).toEqual({
    app: ['a', 'b', 'z'],
    all: null,
    theirs: null,
  })
  expect(outputsWithReaders(view, producer)).toMatchObject({
    outputs: [
      { name: 'a', isProvided: true, readers: [{ id: app.id, need: 'needed' }] },
      { name: 'b', readers: [{ need: 'optional' }] },
      { name: 'c', readers: [] },
      { name: 'z', isProvided: false },
    ],
    unknownReaders: [{ because: 'passed-on' }, { because: 'no-code' }],
  })
  expect(flowsAt(view, app.id)).toMatchObject([{ outputs: ['a', 'b', 'z'], missing: ['z'], isComplete: true }])
  expect(JSON.stringify(view.fleet)).not.toContain('hunter2')
})

it('does not store an output’s name that comes from a sensitive variable', async () => {
  const app = using('NET[var.name]')
  const code = `${app.code}variable "name" {\n default = "hunter2"\n sensitive = true\n}\n`
  const { view } = await gate(fleetOf({ net, app: { ...app, code } }), {})
  expect([outputNamesAlong(view, view.edges[0]), JSON.stringify(view.fleet)]).toEqual([
    null,
    expect.not.stringContaining('hunter2'),
  ])
})

it('takes locals that double at each step for an unknown set, without following them to the end', async () => {
  const steps = Array.from({ length: 60 }, (_, n) => `l${n + 1} = timestamp() == "" ? local.l${n} : local.l${n}`)
  const app = using('NET')
  const code = `${app.code}locals {\nl0 = local.x\n${steps.join('\n')}\nid = local.l60.a\n}\n`
  const { view } = await gate(fleetOf({ net, app: { ...app, code } }), {})
  expect(outputNamesAlong(view, view.edges[0])).toBeNull()
})
