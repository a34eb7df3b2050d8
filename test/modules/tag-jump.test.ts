import { describe, expect, it } from 'vitest'
import { isClean, warningsOf } from '@/lib/modules/tag-jump'
import { stateFile } from '@/lib/sample/state-file'
import { releaseFrom } from '@/lib/terraform/version'
import { scanFleet } from '../support/fleet'
import { fleetOf, remoteState, VALIDATION } from '../support/readiness'
import {
  call,
  extraction,
  jumpTo,
  localCall,
  moved,
  release,
  renamed,
  resource,
  scanCaller,
  scanUnit,
  USES,
  variable,
} from './support'

/** Tags v1.0.0, v2.0.0 and so on, each given by its main.tf. */
const history = (...mains) =>
  Object.fromEntries(mains.map((main, index) => [`v${index + 1}.0.0`, release('>= 1.1', main)]))
const forgets = (name) => `removed {\n  from = null_resource.${name}\n  lifecycle {\n    destroy = false\n  }\n}\n`

describe.each(USES)('through $way', ({ scan, prefix }) => {
  const at = (...names) => names.map((name) => `${prefix}null_resource.${name}`)

  it('a rename is harmless with a block, and destroys without, with the block offered', async () => {
    const scanned = await scan(history(resource('a'), resource('b') + renamed('a', 'b'), resource('c')), { has: ['a'] })
    expect(jumpTo(scanned, 'v2.0.0')).toMatchObject({ moved: 1, destroyed: [] })
    expect(isClean(jumpTo(scanned, 'v2.0.0'))).toBe(true)
    expect(jumpTo(scanned, 'v3.0.0')).toMatchObject({
      destroyed: at('a'),
      via: [],
      suggestions: [{ module: prefix.slice(0, -1), block: renamed('a', 'c').trim() }],
    })
  })

  it('a later tag’s count is worked out from this caller’s inputs', async () => {
    const sized = (count) => variable('size') + variable('spare', 'default = 1') + resource('a', `count = ${count}`)
    const tags = history(sized('var.size'), sized('var.size + var.spare'), sized('var.size - var.spare'))
    const scanned = await scan(tags, { inputs: 'size = 3', has: ['a[0]', 'a[1]', 'a[2]'] })
    expect(isClean(jumpTo(scanned, 'v2.0.0'))).toBe(true)
    expect(jumpTo(scanned, 'v3.0.0').destroyed).toEqual(at('a[2]'))
  })

  it('a count that is not known stays in doubt, unless the code is the same', async () => {
    const counted = (count) => resource('a', `count = ${count}`)
    const tags = history(counted('data.x.y.n'), `# A comment\n${counted('data.x.y.n')}`, counted('data.x.y.n - 1'))
    const scanned = await scan(tags, { has: ['a[0]'] })
    expect(warningsOf(jumpTo(scanned, 'v2.0.0'))).toEqual([])
    expect(warningsOf(jumpTo(scanned, 'v3.0.0'))).toEqual([
      `It is not known what becomes of 1 object: \`${at('a[0]')}\`.`,
    ])
  })

  it('what today’s code destroys anyway is not the jump’s, unless only a default says so', async () => {
    const counted = (name) => variable('n', 'default = 0') + resource(name, 'count = var.n')
    const scanned = await scan(history(counted('a'), counted('a') + resource('x'), counted('b')), {
      has: ['gone', 'a[0]'],
    })
    expect(jumpTo(scanned, 'v2.0.0').destroyed).toEqual([])
    expect(jumpTo(scanned, 'v3.0.0').destroyed).toEqual(at('a[0]'))
  })

  it('the ordering bug strands objects before 1.2.6, unless the middle tag is applied', async () => {
    const scanned = await scan(extraction('>= 1.1'), { version: '1.2.5', has: ['a', 'b'] })
    expect(jumpTo(scanned, 'v3.0.0', '1.2.5')).toMatchObject({
      atRisk: at('a', 'b'),
      via: ['v2.0.0'],
      lostDespiteStops: 0,
    })
    expect(isClean(jumpTo(scanned, 'v2.0.0', '1.2.5'))).toBe(true)
    expect(isClean(jumpTo(scanned, 'v3.0.0', '1.2.6'))).toBe(true)
  })

  it('a tag’s refused blocks are named', async () => {
    const scanned = await scan(history(resource('a'), resource('a') + resource('b') + renamed('a', 'b')), {
      has: ['a'],
    })
    expect(warningsOf(jumpTo(scanned, 'v2.0.0'))).toEqual([expect.stringContaining('Moved object still exists')])
  })
})

describe('stops on the way', () => {
  const viaOf = async (tags, has = ['a'], spec = {}) => {
    const { via, lostDespiteStops } = jumpTo(await scanCaller(tags, { has, ...spec }), Object.keys(tags).at(-1))
    return [via, lostDespiteStops]
  }
  const step = (from, to) => resource(to) + renamed(from, to)

  it('are the last tag with a block that a later one deleted', async () => {
    expect(await viaOf(history(resource('a'), step('a', 'b'), step('a', 'b'), resource('b')))).toEqual([['v3.0.0'], 0])
  })

  it('are every link of a chain, however long', async () => {
    const links = Array.from({ length: 20 }, (_, index) => step(`r${index}`, `r${index + 1}`))
    const tags = history(resource('r0'), ...links)
    expect(await viaOf(tags, ['r0'])).toEqual([Object.keys(tags).slice(1, -1), 0])
  })

  it('leave out tags whose blocks this state does not need', async () => {
    const tags = history(resource('a'), resource('a') + step('x', 'y'), step('a', 'b'), resource('b'))
    expect(await viaOf(tags)).toEqual([['v3.0.0'], 0])
  })

  it('leave out a tag that forgot its block', async () => {
    const tags = history(resource('a'), resource('b'), step('a', 'b'), step('b', 'c'), resource('c'))
    expect(await viaOf(tags)).toEqual([['v3.0.0', 'v4.0.0'], 0])
  })

  it('include a tag with an implied move, and one with a removed block', async () => {
    const counted = history(resource('a'), resource('a', 'count = 1'), resource('b', 'count = 1') + renamed('a', 'b'))
    expect(await viaOf(counted)).toEqual([['v2.0.0'], 0])
    expect(await viaOf(history(resource('a'), forgets('a'), ''))).toEqual([['v2.0.0'], 0])
  })

  it('say when a count there is not known', async () => {
    const tags = history(resource('a'), resource('b', 'count = data.x.y.n') + renamed('a', 'b[0]'), resource('b'))
    const warnings = warningsOf(jumpTo(await scanCaller(tags, { has: ['a'] }), 'v3.0.0'))
    expect(warnings).toContain('At an intermediate tag, it is not known what becomes of 1 object.')
  })

  it('say what is lost all the same', async () => {
    const tags = history(resource('a') + resource('x'), step('a', 'b'), resource('b'))
    expect(await viaOf(tags, ['a', 'x'])).toEqual([['v2.0.0'], 1])
  })

  it('take the old binary where the new one cannot run them, and are no way out where neither can', async () => {
    const tags = (constraint) => ({
      'v1.0.0': release('< 1.4', resource('a')),
      'v2.0.0': release(constraint, step('a', 'b')),
      'v3.0.0': release('>= 1.5', resource('b')),
    })
    const stopsWith = async (constraint) => jumpTo(await scanCaller(tags(constraint), { has: ['a'] }), 'v3.0.0').stops
    expect(await stopsWith('< 1.4')).toEqual([{ tag: 'v2.0.0', using: releaseFrom('1.3.9') }])
    expect(await stopsWith('~> 1.4.0')).toEqual([])
  })
})

describe('the caller’s own code', () => {
  it('may move objects into the module', async () => {
    const tags = history(resource('a'), resource('b'))
    const code = moved('module.svc.null_resource.a', 'module.svc.null_resource.b')
    expect(jumpTo(await scanCaller(tags, { has: ['a'], code }), 'v2.0.0')).toMatchObject({ destroyed: [], moved: 1 })
  })

  it('gives each instance of the call its own inputs, also below a local module', async () => {
    const tags = history(resource('a', 'count = 2') + variable('n'), resource('a', 'count = var.n') + variable('n'))
    const addresses = ['x', 'y'].flatMap((key) =>
      [0, 1].map((n) => `module.app.module.svc["${key}"].null_resource.a[${n}]`),
    )
    const app = {
      version: '1.3.9',
      code: localCall('app'),
      files: { 'app/main.tf': call('v1.0.0', 'for_each = { x = 2, y = 1 }\nn = each.value') },
      state: stateFile('app', { version: '1.3.9', resources: addresses }),
    }
    const scanned = await scanFleet(fleetOf({ app }, { modules: { svc: tags } }))
    expect(jumpTo(scanned, 'v2.0.0')).toMatchObject({ destroyed: [addresses[3]], unknown: [] })
  })

  it('puts a count in doubt when a unit overrides the default that it reads', async () => {
    const tags = history(
      ...['1', 'var.n'].map((count) => variable('n', 'default = 1') + resource('a', `count = ${count}`)),
    )
    const files = { 'override.tf': variable('n', 'default = 0') }
    expect(jumpTo(await scanUnit(tags, { files, has: ['a[0]'] }), 'v2.0.0').unknown).toEqual(['null_resource.a[0]'])
  })

  it('keeps what a unit declares beside its source', async () => {
    const files = { 'own.tf': resource('own', 'count = 1') }
    const scanned = await scanUnit(history(resource('a'), resource('b')), { files, has: ['a', 'own[0]'] })
    expect(jumpTo(scanned, 'v2.0.0')).toMatchObject({ destroyed: ['null_resource.a'], unknown: [] })
  })
})

describe('is never clean', () => {
  const warningsFor = async (main, spec = {}, more = {}) =>
    warningsOf(jumpTo(await scanCaller(history(resource('a'), main), { has: ['a'], ...spec }, more), 'v2.0.0'))
  const GROWN = resource('a') + resource('b')

  it('without the state', async () => {
    expect(await warningsFor(GROWN, { writtenBy: null })).toEqual([expect.stringContaining('Without its state')])
  })

  it('with code that was read in part, which still shows what it can', async () => {
    const code = 'dependency "x" { config_path = run_cmd("pwd") }'
    const scanned = await scanUnit(history(resource('a'), resource('b')), { has: ['a'], code })
    expect(jumpTo(scanned, 'v2.0.0')).toMatchObject({ wasReplayed: false, destroyed: ['null_resource.a'] })
  })

  it('when the tag calls a module that could not be read', async () => {
    const warnings = await warningsFor(GROWN + call('v1.0.0', '', { repo: 'absent' }))
    expect(warnings).toEqual([expect.stringContaining('`git.example.com/modules/absent`, which could not be read')])
  })

  it('when the tag forgets an object', async () => {
    expect(await warningsFor(forgets('a'))).toEqual([
      expect.stringContaining('stop managing, but not destroy, 1 object'),
    ])
  })

  it('when the tag reads another state', async () => {
    expect(await warningsFor(GROWN + remoteState('net', '"net"'))).toEqual([expect.stringContaining('adds a read')])
  })

  it('when the tag’s validation locks a reader out', async () => {
    const reader = (version) => fleetOf({ web: { version, reads: ['app'] } })
    expect(await warningsFor(GROWN + VALIDATION, {}, reader('1.5.6'))).toEqual([
      expect.stringContaining('`web` may not be able'),
    ])
    expect(await warningsFor(GROWN + VALIDATION, {}, reader('1.5.7'))).toEqual([])
  })
})
