import { describe, expect, it } from 'vitest'
import { assess, assessView, planFor } from '@/lib/upgrades/assess'
import { defaultTarget } from '@/lib/upgrades/default-target'
import { parseTarget } from '@/lib/upgrades/kinds'
import { MODULES, stackNamed } from '../../support/fleet'
import {
  assessStacks,
  CHECK,
  requires,
  scanStacks,
  type StackSpecs,
  stateOf,
  unplannedOf,
  VALIDATION,
  wavesOf,
} from '../../support/readiness'

const fragile = (...reads: string[]) => ({ version: '1.5.6', code: VALIDATION, reads })
const old = (...reads: string[]) => ({ version: '0.12.17', hasResource: true, reads })
const CHAIN = { app: fragile('db'), db: fragile('net'), net: fragile() }
const stepsOf = (assessment) => planFor(assessment).waves.flatMap(({ steps }) => steps)
const planned = async (stacks: StackSpecs, config?: string, target = '1.9.8') =>
  wavesOf(await assessStacks(target, stacks, config))

describe('order', () => {
  it('uses a patch release to shorten a chain, and says what each step waits for', async () => {
    const assessment = await assessStacks('1.9.8', CHAIN)
    expect(wavesOf(assessment)).toEqual([
      ['app 1.9.8', 'db 1.5.7'],
      ['db 1.9.8', 'net 1.9.8'],
    ])
    expect(stepsOf(assessment)[1]).toMatchObject({ purpose: 'unblock', reason: expect.stringContaining('`net`') })
    expect(stepsOf(assessment)[3].waitsFor).toEqual([
      {
        stack: stackNamed(assessment, 'db').facts.id,
        wave: 1,
        why: expect.stringContaining('is upgraded to 1.5.7 first'),
      },
    ])
    expect(planFor(assessment).comparison).toEqual({
      allAtOnce: { applies: 3, waves: 1, movingTogether: 3, largestGroup: 3 },
      phased: { applies: 4, waves: 2, movingTogether: 0, largestGroup: 0 },
    })
  })

  it('drops that hop where other stacks need the extra wave anyway', async () => {
    expect((await planned({ ...CHAIN, legacy: '0.11.14' }, 'plan: { advised_stops: true }')).flat()).not.toContain(
      'db 1.5.7',
    )
  })

  it('moves the readers of a 0.12.17 fleet first, with no stop at 0.12.26', async () => {
    expect(await planned({ app: old('net'), net: old() })).toEqual([
      ['app 0.13.7'],
      ['app 1.9.8', 'net 0.13.7'],
      ['net 1.9.8'],
    ])
  })

  it('orders a cycle where a patch release allows it, and makes a group where none does', async () => {
    expect(await planned({ a: fragile('b'), b: fragile('a') })).toEqual([
      ['a 1.5.7', 'b 1.5.7'],
      ['a 1.9.8', 'b 1.9.8'],
    ])
    expect(await planned({ a: old('b'), b: old('a') })).toEqual([
      ['a 0.13.7 group-1', 'b 0.13.7 group-1'],
      ['a 1.9.8', 'b 1.9.8'],
    ])
  })

  it('unblocks a producer through a cycle whose own members cannot arrive', async () => {
    const stacks = {
      a: { ...fragile('b', 'net'), version: '0.13.0' },
      b: { ...fragile('a'), version: '0.13.0' },
      held: fragile('a', 'b'),
      net: '0.13.0',
    }
    const assessment = await assessStacks('1.9.8', stacks, 'plan: { holds: [{ stacks: [held], reason: audit }] }')
    expect(wavesOf(assessment)).toEqual([['a 0.13.7 group-1', 'b 0.13.7 group-1'], ['net 1.9.8']])
  })

  it('never routes a reader through a release that breaks it', async () => {
    const stacks = { app: { ...old('net'), version: '0.12.31' }, net: '0.12.31' }
    expect(await planned(stacks, 'plan: { releases: [0.13.0] }')).toEqual([
      ['app 0.13.0'],
      ['app 1.9.8'],
      ['net 1.9.8'],
    ])
  })

  it('leaves out a reader whose required stop could not read a producer', async () => {
    const stacks = { app: { version: '0.11.14', reads: ['net'] }, net: '1.5.7' }
    const assessment = await assessStacks('1.9.8', stacks, 'plan: { releases: [0.12.29] }')
    expect(unplannedOf(assessment)).toEqual({
      app: expect.stringContaining('must first be upgraded to 0.12, which cannot load'),
    })
  })

  it('waits for a reader whose pin has never run it', async () => {
    expect((await planned({ app: { ...old('net'), pin: '1.9.8' }, net: '0.12.17' }))[0]).toEqual(['app 0.13.7'])
  })

  it('allows for a validation that an adopted tag brings', async () => {
    const tags = { 'v1.0.0': { 'main.tf': 'locals {\n  a = list("x")\n}\n' }, 'v1.1.0': { 'main.tf': VALIDATION } }
    const net = { version: '0.14.11', code: `module "vpc" {\n  source = "git::${MODULES}/vpc.git?ref=v1.0.0"\n}\n` }
    const assessment = await assessStacks('1.9.8', { app: fragile('net'), net }, { modules: { vpc: tags } })
    expect(stepsOf(assessment).at(-1).actions).toContainEqual(expect.objectContaining({ kind: 'module', to: 'v1.1.0' }))
    expect(wavesOf(assessment)).toEqual([['app 1.9.8'], ['net 1.9.8']])
  })

  it('asks a partner to move, and does not move it', async () => {
    const partners = 'partners: [{ name: acme, version: 1.5.6, reads: ["s3://states/net.tfstate"] }]'
    expect(await planned({ net: fragile(), other: '1.5.7' }, partners)).toEqual([
      ['other 1.9.8'],
      ['ask acme 1.5.7', 'net 1.9.8'],
    ])
  })
})

describe('options', () => {
  it('takes along only what the scope forces, and only as far as needed', async () => {
    const assessment = await assessStacks('1.9.8', { ...CHAIN, other: '1.5.7' }, 'plan: { scope: [net] }')
    expect(wavesOf(assessment)).toEqual([['db 1.5.7'], ['net 1.9.8']])
    expect(planFor(assessment)).toMatchObject({
      unplanned: [],
      notes: [expect.stringContaining('1 stack outside the scope')],
    })
  })

  it('leaves out a stack on hold and what waits for it, and sends nobody halfway', async () => {
    const assessment = await assessStacks(
      '1.9.8',
      { app: old('db'), db: old('net'), net: old() },
      'plan: { holds: [{ stacks: [app], reason: audit, until: 2999-01-01 }] }',
    )
    expect([wavesOf(assessment), unplannedOf(assessment)]).toEqual([
      [],
      {
        app: 'It is on hold until 2999-01-01: audit.',
        db: 'Its reader `app` would break, and cannot be upgraded first: it is on hold until 2999-01-01: audit.',
        net: 'Its reader `db` would break, and cannot be upgraded first: it waits for its own reader `app`.',
      },
    ])
  })

  it('ignores a hold that has ended', async () => {
    expect(
      await planned({ app: '1.5.7' }, 'plan: { holds: [{ stacks: [app], reason: audit, until: 2020-01-01 }] }'),
    ).toEqual([['app 1.9.8']])
  })

  it('under a size limit, starts with what others wait for', async () => {
    const stacks = { a: '1.5.7', b: '1.5.7', net: fragile(), reader: fragile('net') }
    expect(await planned(stacks, 'plan: { max_wave_size: 2 }')).toEqual([
      ['a 1.9.8', 'reader 1.9.8'],
      ['b 1.9.8', 'net 1.9.8'],
    ])
  })

  it('brings dev to the target before prod, and gives a prod reader only its patch early', async () => {
    const stacks = { 'dev/net': fragile(), 'prod/app': fragile('dev/net'), 'prod/db': '1.5.7' }
    expect(await planned(stacks, 'plan: { environment_order: [dev, prod] }')).toEqual([
      ['prod/app 1.5.7'],
      ['dev/net 1.9.8'],
      ['prod/app 1.9.8', 'prod/db 1.9.8'],
    ])
  })

  it('adds upstream’s stops only when asked', async () => {
    expect((await planned({ app: '0.11.14' })).flat()).toEqual(['app 0.12.31', 'app 1.9.8'])
    expect((await planned({ app: '0.11.14' }, 'plan: { advised_stops: true }')).flat()).toEqual([
      'app 0.12.31',
      'app 0.13.7',
      'app 0.14.11',
      'app 1.9.8',
    ])
  })

  it('passes only through approved releases', async () => {
    expect(await planned(CHAIN, 'plan: { releases: [1.6.6] }')).toEqual([
      ['app 1.9.8', 'db 1.6.6'],
      ['db 1.9.8', 'net 1.9.8'],
    ])
    expect(await planned(CHAIN, 'plan: { releases: [] }')).toEqual([['app 1.9.8'], ['db 1.9.8'], ['net 1.9.8']])
    expect(unplannedOf(await assessStacks('1.9.8', { app: '0.11.14' }, 'plan: { releases: [] }')).app).toContain(
      'has no 0.12 release',
    )
  })
})

describe('steps', () => {
  it('lists its own code changes as actions, at the step that needs each', async () => {
    const code = `${requires('= 0.12.17')}variable "a" {\n  type = "string"\n}\n`
    const steps = stepsOf(await assessStacks('1.9.8', { app: { ...old(), code } }))
    expect(steps.map(({ actions }) => actions.map(({ kind, to }) => to ?? kind))).toEqual([
      ['pin', '= 0.13.7'],
      ['pin', '= 1.9.8', 'code'],
    ])
  })

  it('begins with what its current code would destroy', async () => {
    const app = { pin: '1.5.7', state: stateOf('app', '1.5.7', { hasResource: true }) }
    expect(stepsOf(await assessStacks('1.9.8', { app }))[0].actions[0].text).toContain('would destroy 1 object')
  })

  it('carries its gaps', async () => {
    expect(stepsOf(await assessStacks('1.9.8', { other: '1.9.8', app: { pin: '1.5.7' } }))[0].gaps).toMatchObject([
      { rule: 'no-state' },
    ])
  })

  it('pins OpenTofu in its own file, after the 0.13 stop', async () => {
    const steps = stepsOf(await assessStacks('tofu-1.9.1', { app: old() }))
    expect(steps.map(({ to }) => to)).toEqual(['0.13.7', 'tofu-1.9.1'])
    expect(steps[1].actions[0].text).toContain('`.opentofu-version`')
  })

  it('replaces provider addresses where the code has outgrown 0.13', async () => {
    const steps = stepsOf(await assessStacks('1.9.8', { app: { ...old(), pin: '1.9.8', code: CHECK } }))
    expect(steps).toMatchObject([{ from: '0.12.17', to: '1.9.8', isPinAhead: true, replacesProviders: ['null'] }])
  })

  it('lists a stack that has arrived when no step mends its broken read', async () => {
    const assessment = await assessStacks('1.5.6', { app: fragile('net'), net: { version: '1.9.8', holds: ['var'] } })
    expect(unplannedOf(assessment)).toEqual({
      app: expect.stringContaining('cannot read `net`'),
      net: expect.stringContaining('`app` cannot read'),
    })
  })
})

it('plans a chain 2,000 deep, a ring of 2,000 and a hub with 2,000 readers', async () => {
  const { fleet, config } = await scanStacks({ app: old('app') })
  const [[stack], [edge]] = [fleet.stacks, fleet.edges]
  const stacks = Array.from({ length: 2000 }, (_, index) => ({ ...stack, id: `s${index}`, name: `s${index}` }))
  const effortOf = (producerOf: (index: number) => number) => {
    const edges = stacks.map(({ id }, index) => ({ ...edge, consumer: id, producer: `s${producerOf(index)}` }))
    return planFor(assess({ ...fleet, stacks, edges }, parseTarget('1.9.8'), config.policy, new Date())).comparison
      .phased
  }
  expect(effortOf((index) => Math.max(index - 1, 0))).toMatchObject({ waves: 2001, applies: 4000, largestGroup: 0 })
  expect(effortOf((index) => (index + 1) % 2000)).toMatchObject({ waves: 2, applies: 4000, largestGroup: 2000 })
  expect(effortOf(() => 0)).toMatchObject({ waves: 3, applies: 4000, largestGroup: 0 })
})

describe('production', () => {
  it('goes after the other environments', async () => {
    const assessment = await assessStacks('1.9.8', { 'dev/app': '1.5.7', 'prod/app': '1.5.7', 'staging/app': '1.5.7' })
    expect(wavesOf(assessment)).toEqual([['dev/app 1.9.8', 'staging/app 1.9.8'], ['prod/app 1.9.8']])
  })

  it('goes with them when they inherit one pin, and does not wait for stacks of no environment', async () => {
    const unpinned = { writtenBy: '1.5.7' }
    const files = { '.terraform-version': '1.5.7' }
    expect(wavesOf(await assessStacks('1.9.8', { 'dev/app': unpinned, 'prod/app': unpinned }, { files }))).toHaveLength(
      1,
    )
    expect(wavesOf(await assessStacks('1.9.8', { dns: '1.5.7', 'prod/app': '1.5.7' }))).toHaveLength(1)
  })
})

it('switches no stack’s tool for a target that nobody chose', async () => {
  const { view } = await assessStacks('1.9.8', { a: '1.5.7', b: '1.9.8', c: 'tofu-1.8.11', d: 'tofu-1.9.1' })
  const target = defaultTarget(view)
  expect(target.text).toBe('1.9.8,tofu-1.9.1')
  expect(wavesOf(assessView(view, parseTarget(target.text)))).toEqual([['a 1.9.8', 'c tofu-1.9.1']])
})
