import { describe, expect, it } from 'vitest'
import { migrationOf, parseMigration } from '@/lib/readiness/plan/migration'
import { progressOf } from '@/lib/readiness/plan/progress'
import { scanSample } from '../../support/fleet'
import { assessStacks, CHECK, requires, type StackSpecs, VALIDATION } from '../../support/readiness'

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
      warnings: [expect.stringContaining('pinned too early')],
    })
    expect((await later({ app: { ...app, pin: '1.9.8', code: requires('< 1.6') } })).steps['app 1.9.8']).toMatchObject({
      status: 'todo',
    })
  })

  it('does not confirm a step whose pin went back', async () => {
    expect((await later({ app: { ...app, writtenBy: '1.9.8' } })).steps['app 1.9.8']).toMatchObject({ status: 'todo' })
  })

  it('counts a stack that has left as done, and lists one that came later', async () => {
    const { steps, newStacks } = await later({ app: null, fresh: '1.5.7', modern: '1.9.8' })
    expect([steps['app 1.9.8'].status, steps['app 1.9.8'].isDone, newStacks]).toEqual(['gone', true, ['fresh']])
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
