import { describe, expect, it } from 'vitest'
import { parseMigration } from '@/lib/planner/migration'
import { migrationOf, progressOf } from '@/lib/upgrades/migrations'
import { MODULES, scanSample } from '../support/fleet'
import {
  assessStacks,
  backendOf,
  CHECK,
  remoteState,
  requires,
  type StackSpecs,
  stateOf,
  VALIDATION,
} from '../support/readiness'

const app = { version: '1.5.6', reads: ['net'] }
const net = { version: '1.5.7', code: VALIDATION }
const old = { version: '0.12.31', hasResource: true }
const TODAY = { app, net, old }

const save = async (stacks: StackSpecs = TODAY, config?: string) =>
  migrationOf(await assessStacks('1.9.8', stacks, config), 'Autumn', new Date())

/** The saved plan against the fleet after these changes, with its steps by `name release`. */
async function later(changes: StackSpecs, config?: string, start: StackSpecs = TODAY) {
  const migration = await save(start)
  const stacks = Object.entries({ ...start, ...changes }).filter(([, spec]) => spec)
  const { view } = await assessStacks('1.9.8', Object.fromEntries(stacks), config)
  const progress = progressOf(migration, view)
  const steps = progress.waves
    .flatMap((wave) => wave.steps)
    .map((it) => [`${migration.names[it.step.stack]} ${it.step.to}`, it])
  return { ...progress, steps: Object.fromEntries(steps), newStacks: progress.newStacks.map((id) => view.nameOf(id)) }
}

describe('the file', () => {
  it('comes back as it was exported', async () => {
    const sample = migrationOf((await scanSample()).assess('1.9.8'), 'Sample', new Date())
    for (const migration of [sample, await save({ old: { ...old, pin: '1.9.8', code: CHECK } })]) {
      expect(parseMigration('plan.json', JSON.stringify(migration))).toEqual(migration)
    }
  })

  it('is refused with the cause when it is something else', async () => {
    const edited = JSON.stringify(await save()).replace('"to":"1.9.8"', '"to":"1.9.8; rm"')
    expect(() => parseMigration('plan.json', '{')).toThrow(/plan\.json .* not JSON/)
    expect(() => parseMigration('plan.json', '{"schemaVersion":1}')).toThrow('"format" is missing')
    expect(() => parseMigration('plan.json', edited)).toThrow('plan.waves.0.steps.0.to')
  })
})

describe('progress', () => {
  it('starts with nothing done and nothing to warn of', async () => {
    const { steps, ...progress } = await later({})
    expect(progress).toMatchObject({ total: 4, done: 0, currentWave: 1, newStacks: [] })
    expect(Object.values(steps)).toMatchObject(Array(4).fill({ status: 'todo', warnings: [] }))
  })

  it('ticks a step off by its pin, then confirms it by state, and keeps the wave numbers', async () => {
    expect((await later({ app: { ...app, pin: '1.9.8' } })).steps['app 1.9.8']).toMatchObject({
      status: 'pinned',
      isDone: true,
    })
    const { steps, currentWave } = await later({
      app: { ...app, version: '1.9.8' },
      old: { ...old, version: '0.13.7' },
    })
    expect(steps).toMatchObject({
      'app 1.9.8': { status: 'confirmed' },
      'net 1.9.8': { status: 'todo', step: { wave: 2 } },
    })
    expect(currentWave).toBe(2)
  })

  it('counts a required stop only by state', async () => {
    expect((await later({ old: { ...old, pin: '0.13.7' } })).steps['old 0.13.7']).toMatchObject({
      status: 'pinned',
      isDone: false,
    })
    expect((await later({ old: { ...old, version: '0.13.6', pin: '0.13.7' } })).steps['old 0.13.7']).toMatchObject({
      status: 'confirmed',
    })
  })

  it('counts neither step when the pin jumps over that stop', async () => {
    expect((await later({ old: { ...old, pin: '1.9.8' } })).steps).toMatchObject({
      'old 0.13.7': { status: 'todo', isDone: false },
      'old 1.9.8': { isDone: false, warnings: [expect.stringContaining('no apply on 0.13')] },
    })
  })

  it('does not count a pin that is too early, or one that the code refuses', async () => {
    expect((await later({ net: { ...net, pin: '1.9.8' } })).steps['net 1.9.8']).toMatchObject({
      isDone: false,
      warnings: [expect.stringContaining('raised too early')],
    })
    expect((await later({ app: { ...app, pin: '1.9.8', code: requires('< 1.6') } })).steps['app 1.9.8']).toMatchObject({
      status: 'todo',
    })
  })

  it('does not confirm a step whose pin went back', async () => {
    expect((await later({ app: { ...app, writtenBy: '1.9.8' } })).steps['app 1.9.8']).toMatchObject({ status: 'todo' })
  })

  it('counts a stack that has left apart from those that are done, and lists one that came later', async () => {
    const { steps, newStacks, done, gone } = await later({ app: null, fresh: '1.5.7', modern: '1.9.8' })
    expect(steps['app 1.9.8']).toMatchObject({ status: 'gone', isDone: false })
    expect({ newStacks, done, gone }).toEqual({ newStacks: ['fresh'], done: 0, gone: 1 })
  })

  it('ticks nothing off in an unrelated fleet', async () => {
    const progress = await later({ app: null, net: null, old: null, other: '1.9.8' })
    expect(progress).toMatchObject({ total: 4, done: 0, gone: 4 })
  })

  it('does not tick off a step whose state only moved to another key', async () => {
    const files = { 'main.tf': backendOf('renamed') }
    const { view } = await assessStacks(
      '1.9.8',
      { app: { pin: '1.5.7', files } },
      { states: { 'renamed.tfstate': stateOf('app', '1.5.7') } },
    )
    expect(progressOf(await save({ app: '1.5.7' }), view).done).toBe(0)
  })

  it('ticks off a step that takes a backport only once the tag is released', async () => {
    const tags = { 'v1.0.0': { 'main.tf': requires('1.5.7') } }
    const fleet = (pin: string, ref: string, released = {}) =>
      assessStacks(
        '1.9.8',
        { app: { version: '1.5.7', pin, code: `module "m" { source = "git::${MODULES}/m.git?ref=${ref}" }` } },
        { modules: { m: { ...tags, ...released } } },
      )
    const migration = migrationOf(await fleet('1.5.7', 'v1.0.0'), 'Autumn', new Date())
    const { tag } = migration.plan.releases[0]
    const before = progressOf(migration, (await fleet('1.9.8', tag)).view)
    const after = progressOf(
      migration,
      (await fleet('1.9.8', tag, { [tag]: { 'main.tf': requires('>= 1.5.7') } })).view,
    )
    expect([before.done, after.done]).toEqual([0, 1])
  })

  it('does not count a pin beside a file that does not parse, but counts a state', async () => {
    const files = { 'more.tf': 'resource "a" {' }
    const tick = async (spec: object) => (await later({ app: { ...app, files, ...spec } })).steps['app 1.9.8'].isDone
    expect([await tick({ pin: '1.9.8' }), await tick({ version: '1.9.8' })]).toEqual([false, true])
  })

  it.each([
    ['no known version', { reads: ['net'] }, 'unknown-reader'],
    [
      'a computed key',
      { version: '1.5.6', code: `variable "k" {}\n${remoteState('r', '"${var.k}.tfstate"')}` },
      'unresolved-read',
    ],
  ])('gives a step the gap of a new reader with %s', async (_, fresh, rule) => {
    expect((await later({ fresh })).steps['net 1.9.8']).toMatchObject({
      step: { gaps: [] },
      gaps: [{ rule }],
      warnings: [expect.stringMatching(/new gap: .*`fresh`/)],
    })
  })

  it('drops a gap that has been closed since', async () => {
    const { steps } = await later({ app }, '', { app: { ...app, writtenBy: null }, net })
    expect(steps['app 1.9.8']).toMatchObject({ step: { gaps: [{ rule: 'no-state' }] }, gaps: [] })
  })

  it.each([
    ['a new fragile reader', { fresh: app }, '', '`fresh` reads this state and will be on 1.5.6'],
    [
      'a new partner',
      {},
      'partners: [{ name: acme, version: 1.3.9, reads: ["s3://states/net*"] }]',
      '`acme` reads this state',
    ],
    ['a new constraint', { net: { ...net, code: requires('< 1.6') } }, '', 'no action of the plan changes it'],
    [
      'a producer that it could no longer read',
      { net: { ...net, reads: ['new'] }, new: { version: '1.10.3', holds: ['ephemeral'] } },
      '',
      'could not read `new`',
    ],
    ['a new hold', {}, 'plan: { holds: [{ stacks: [net], reason: audit }] }', 'on hold: audit'],
  ])('warns of %s', async (_, changes, config, warning) => {
    expect((await later(changes, config)).steps['net 1.9.8'].warnings).toEqual([expect.stringContaining(warning)])
  })

  it('warns when a new validation makes two steps of one wave depend on their order', async () => {
    const { steps } = await later({ net }, '', { app, net: '1.5.7' })
    expect(steps['net 1.9.8']).toMatchObject({ step: { wave: 1 }, warnings: [expect.stringContaining('`app`')] })
  })
})
