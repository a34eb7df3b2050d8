import { describe, expect, it } from 'vitest'
import { unique } from '@/lib/common/collections'
import type { Condition } from '@/lib/gate/conditions'
import { judgeGate, outcomeOf } from '@/lib/gate/gate'
import { describeGate } from '@/lib/reports/gate/text'
import { stateFile } from '@/lib/sample/state-file'
import { BUCKET, type FleetSpec, MODULES } from '../support/fleet'
import {
  assessStacks,
  backendOf,
  remoteState,
  type StackSpec,
  type StackSpecs,
  stateOf,
  VALIDATION,
} from '../support/readiness'

const BROKEN = 'resource "a" {'
const UNREAD_MODULE = `module "m" { source = "git::${MODULES}/absent.git?ref=v1" }\n`

/** The outcome, and each gap as `stack rule`. */
async function gate(condition: Condition, stacks: StackSpecs, more?: FleetSpec | string) {
  const assessment = await assessStacks('1.9.8', stacks, more)
  const result = judgeGate([condition], assessment.view, assessment)
  const gaps = (result.gaps.get(condition) ?? []).map(({ stack, rule }) => `${stack} ${rule}`)
  return [outcomeOf(result), ...unique(gaps)]
}

describe('destroy', () => {
  const state = stateOf('app', '1.5.7', { hasResource: true })
  const renamed = { pin: '1.5.7', state, code: 'resource "null_resource" "that" {}\n' }
  const elsewhere = { 'main.tf': renamed.code + backendOf('app').replace(BUCKET, 'other') }

  it.each<[string, StackSpec, string]>([
    ['an empty state', { state: '' }, 'unreadable-state'],
    ['a state that is cut off', { state: state.slice(0, 90) }, 'unreadable-state'],
    ['a syntax error in another file', { files: { 'more.tf': BROKEN } }, 'unreadable-code'],
    ['an empty pin file', { files: { '.terraform-version': '' } }, 'unreadable-code'],
    ['a state in an unscanned bucket', { files: elsewhere }, 'no-state'],
    ['blocks that Terraform refuses', { code: 'moved {\n from = a.b\n to = a.b\n}\n' }, 'refused-moves'],
  ])('is not judged with %s, unless that is waived', async (_, change, rule) => {
    const stacks = { app: { ...renamed, ...change }, other: '1.5.7' }
    expect(await gate('destroy', stacks)).toEqual(['not-judged', `app ${rule}`])
    expect(await gate('destroy', stacks, `waivers: [{ rule: ${rule}, stacks: app, reason: known }]`)).toEqual([
      'passed',
    ])
  })

  it('fails on what it found, whatever else it could not judge', async () => {
    expect(await gate('destroy', { app: renamed, other: { pin: '1.5.7', state: '' } })).toEqual([
      'failed',
      'other unreadable-state',
    ])
  })

  it('is not judged when the file with the backend does not parse', async () => {
    const stacks = { app: { ...renamed, files: { 'main.tf': BROKEN } }, other: '1.5.7' }
    expect(await gate('destroy', stacks)).toEqual(['not-judged', 'null unreadable-code'])
    expect(await gate('destroy', stacks, 'waivers: [{ rule: unreadable-code, stacks: app, reason: known }]')).toEqual([
      'passed',
    ])
  })

  it('passes a new stack, and the states of other repos', async () => {
    expect(
      await gate('destroy', { fresh: { pin: '1.5.7', hasResource: true }, theirs: { code: null, state } }),
    ).toEqual(['passed'])
  })

  it('minds an unread module only if objects depend on it', async () => {
    const holding = (...resources: string[]) => ({
      app: { pin: '1.5.7', code: UNREAD_MODULE, state: stateFile('app', { version: '1.5.7', resources }) },
    })
    expect(await gate('destroy', holding('module.m.null_resource.a'))).toEqual(['not-judged', 'app unread-module'])
    expect(await gate('destroy', holding())).toEqual(['passed'])
  })

  it('passes what only Terraform can know, and lists it as not checked', async () => {
    const code = 'data "a" "b" {}\nresource "null_resource" "each" { for_each = data.a.b.names }\n'
    const resources = ['null_resource.each["x"]', 'null_resource.each["y"]']
    const { view } = await assessStacks('1.9.8', {
      app: { pin: '1.5.7', code, state: stateFile('app', { version: '1.5.7', resources }) },
    })
    const result = judgeGate(['destroy'], view, null)
    expect([outcomeOf(result), result.notChecked[0].addresses]).toEqual(['passed', resources])
    expect(describeGate(result)).toMatch(/Not checked[^]*null_resource\.each\["y"\]/)
  })
})

describe('broken-read', () => {
  const app = { version: '1.5.6', reads: ['net'] }
  const tolerant = { ...app, version: '1.10.3' }

  it.each<[string, StackSpec, string]>([
    ['an unread module', { code: UNREAD_MODULE }, 'unread-module'],
    ['an unread state', { state: '' }, 'unreadable-state'],
  ])('is not judged when a fragile reader’s producer has %s', async (_, change, rule) => {
    const net = { version: '1.9.8', ...change }
    expect(await gate('broken-read', { app, net })).toEqual(['not-judged', `net ${rule}`])
    expect(await gate('broken-read', { app: tolerant, net })).toEqual(['passed'])
  })

  it('is not judged when a file does not parse, since it may read what does not exist', async () => {
    const net = { version: '1.9.8', files: { 'more.tf': BROKEN } }
    expect(await gate('broken-read', { app: tolerant, net })).toEqual(['not-judged', 'net unreadable-code'])
  })

  it('is not judged when unread code or state may hide a fragile reader', async () => {
    const net = { version: '1.9.8', code: VALIDATION }
    expect(await gate('broken-read', { net, app: { version: '1.5.6', code: UNREAD_MODULE } })).toEqual([
      'not-judged',
      'app unread-module',
    ])
    expect(await gate('broken-read', { net, app: { code: null, state: '{"version": 4, "serial' } })).toEqual([
      'not-judged',
      'app unreadable-state',
    ])
  })

  it('is not judged for a reader whose version or producer is not known', async () => {
    const net = { version: '1.9.8', code: VALIDATION }
    const outside = { version: '1.5.6', code: remoteState('r', '"net.tfstate"', '"other"') }
    expect(await gate('broken-read', { net, app: { writtenBy: '1.2.9', reads: ['net'] } })).toEqual([
      'not-judged',
      'net unknown-reader',
    ])
    expect(await gate('broken-read', { app: outside })).toEqual(['not-judged', 'app unknown-producer'])
  })

  it('judges a computed key by the states that it could name', async () => {
    const code = `variable "env" {}\n${remoteState('r', '"${var.env}/net.tfstate"')}`
    const fleet = (producer: string) => ({
      app: { version: '1.5.6', code },
      [producer]: { version: '1.9.8', code: VALIDATION },
    })
    expect(await gate('broken-read', fleet('prod/net'))).toEqual(['not-judged', 'app unknown-producer'])
    expect(await gate('broken-read', fleet('prod/db'))).toEqual(['passed'])
  })
})

it('does not judge a verdict that a gap could hide, but judges a new stack', async () => {
  expect(await gate('needs-work', { app: { version: '1.5.7', code: UNREAD_MODULE } })).toEqual([
    'not-judged',
    'app unread-module',
  ])
  expect(await gate('needs-work', { app: '1.5.7', fresh: { pin: '1.5.7' } })).toEqual(['passed'])
})

it.each([
  ['plan: { holds: [{ stacks: prod/biling, reason: freeze }] }', 'not-judged'],
  ['partners: [{ name: acme, version: 1.9.8, reads: "s3://states/prod/biling*" }]', 'not-judged'],
  ['plan: { holds: [{ stacks: prod/biling, reason: freeze, until: 2020-01-01 }] }', 'passed'],
  ['plan: { scope: prod/biling }', 'passed'],
])('with %s, the outcome is %s', async (config, outcome) => {
  expect((await gate('destroy', { 'prod/billing': '1.5.7' }, config))[0]).toBe(outcome)
})
