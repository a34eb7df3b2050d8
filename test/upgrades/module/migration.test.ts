import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { stateFile } from '@/lib/sample/state-file'
import { migrationOf, planFor, progressOf } from '@/lib/upgrades'
import { call, caller, renamed, resource, scanCaller, variable } from '../../modules/support'
import { patchScanned } from '../../reports/patching'
import { scanConfig, type Scanned } from '../../support/fleet'
import { git } from '../../support/git'
import { backendOf, scanStacks, unplannedOf, wavesOf } from '../../support/readiness'
import { writeFiles } from '../../support/temporary'
import { at, stepsOf, tagsOf } from './support'

const target = at('latest')
const WITH_STOP = tagsOf(resource('a'), resource('b') + renamed('a', 'b'), resource('b'))

const stateWith = (...names: string[]) =>
  stateFile('app', { version: '1.3.9', resources: names.map((name) => `module.svc.null_resource.${name}`) })

function rescan({ root }: Scanned, code: string, ...has: string[]): Promise<Scanned> {
  writeFiles(root, { 'live/app/main.tf': code + backendOf('app'), 'states/app.tfstate': stateWith(...has) })
  return scanConfig(join(root, 'tfleet.yaml'))
}

/** Saves a plan, and returns a way to see its steps once the code and the state have changed. */
async function saved(tags, has: string[]) {
  const scanned = await scanCaller(tags, { has })
  const migration = migrationOf(scanned.assess(target), 'Upgrade', new Date())
  return async (code: string, ...objects: string[]) => {
    const { view } = (await rescan(scanned, code, ...objects)).assess('1.9.8')
    return progressOf(migration, view)
      .waves.flatMap(({ steps }) => steps)
      .map(({ status, isDone, warnings }) =>
        [status, isDone && 'done', warnings.length > 0 && 'warns'].filter(Boolean).join(' '),
      )
  }
}

describe('a saved migration', () => {
  it('ticks off a stop only once the state shows it', async () => {
    const after = await saved(WITH_STOP, ['a'])
    expect(await after(call('v1.0.0'), 'a')).toEqual(['todo', 'todo'])
    expect(await after(call('v2.0.0'), 'a')).toEqual(['pinned', 'todo'])
    expect(await after(call('v2.0.0'), 'b')).toEqual(['confirmed done', 'todo'])
    expect(await after(call('v3.0.0'), 'b')).toEqual(['confirmed done', 'pinned done'])
  })

  it('warns when the code has skipped a stop', async () => {
    expect(await (await saved(WITH_STOP, ['a']))(call('v3.0.0'), 'a')).toEqual(['todo warns', 'pinned warns'])
  })

  it('waits for the objects that the new tag creates', async () => {
    const after = await saved(tagsOf(resource('a'), resource('a') + resource('b', 'count = 1')), ['a'])
    expect(await after(call('v2.0.0'), 'a')).toEqual(['pinned'])
    expect(await after(call('v2.0.0'), 'a', 'b[0]')).toEqual(['confirmed done'])
  })

  it('takes the code’s word where no apply could show, unless the call is wrong or was not read', async () => {
    const after = await saved(tagsOf(resource('a'), resource('a') + variable('size')), ['a'])
    expect(await after(call('v2.0.0', 'size = 1'), 'a')).toEqual(['pinned done'])
    expect(await after(call('v2.0.0'), 'a')).toEqual(['todo'])
    expect(await after(`${call('v2.0.0', 'size = 1')}locals {\n  a = = 1\n}\n`, 'a')).toEqual([
      expect.not.stringContaining('done'),
    ])
    expect(await after(call('v2.0.0', 'size = 1') + call('v1.0.0', '', { name: 'more' }), 'a')).toEqual(['todo'])
  })

  it('ticks off a stack that no longer calls the module once its objects are gone', async () => {
    const after = await saved(tagsOf(resource('a'), resource('a')), ['a'])
    expect([await after('', 'a'), await after('')]).toEqual([['pinned'], ['pinned done']])
  })

  it('warns of a blocker that came after the plan', async () => {
    const after = await saved(tagsOf(resource('a', 'count = 0'), ''), [])
    expect(await after(call('v1.0.0') + renamed('x', 'x'))).toEqual(['todo warns'])
  })
})

describe('a plan', () => {
  it('gives each call its own stops, and ends with all of them at the target', async () => {
    const code = call('v1.0.0', '', { name: 'empty' })
    const steps = stepsOf((await scanCaller(WITH_STOP, { has: ['a'], code })).assess(target))
    expect(
      steps.map(({ from, to, purpose, actions }) => [
        from,
        to,
        purpose,
        actions.map((action) => `${action.address} ${action.from}`),
      ]),
    ).toEqual([
      ['v1.0.0', 'v2.0.0', 'required-stop', ['module.svc v1.0.0']],
      ['v2.0.0', 'v3.0.0', 'target', ['module.svc v2.0.0', 'module.empty v1.0.0']],
    ])
  })

  it('says which edits each stop needs', async () => {
    const tags = tagsOf(resource('a'), resource('b') + renamed('a', 'b') + variable('x'), resource('b') + variable('y'))
    const edits = stepsOf((await scanCaller(tags, { has: ['a'] })).assess(target)).map(
      ({ actions }) => actions.at(-1).text,
    )
    expect(edits).toEqual([
      expect.stringContaining('`x` is a new required'),
      expect.stringContaining('`y` is a new required'),
    ])
  })

  it('does not take a waived stop for leave to destroy', async () => {
    const config = 'waivers: [{ rule: module-stop, stacks: app, reason: Too slow }]'
    expect(unplannedOf((await scanCaller(WITH_STOP, { has: ['a'] }, { config })).assess(target)).app).toContain(
      'would destroy',
    )
  })

  it('takes the stacks that share a source line through the same stops', async () => {
    const stack = (...resources) => ({
      version: '1.3.9',
      code: 'module "common" {\n  source = "../modules/common"\n}\n',
      state: stateFile(resources.join(), { version: '1.3.9', resources }),
    })
    const stacks = { app: stack('module.common.module.svc.null_resource.a'), empty: stack() }
    const scanned = await scanStacks(stacks, {
      modules: { svc: WITH_STOP },
      files: { 'modules/common/main.tf': call('v1.0.0') },
    })
    expect(wavesOf(scanned.assess(target))).toEqual([
      ['app v2.0.0 group-1', 'empty v2.0.0 group-1'],
      ['app v3.0.0 group-2', 'empty v3.0.0 group-2'],
    ])
    expect((await patchScanned(scanned, { target })).read('modules/common/main.tf')).toBe(call('v2.0.0'))
  })
})

describe('a patch', () => {
  it('changes the ref and nothing else', async () => {
    const { read, touched, after } = await patchScanned(await scanCaller(tagsOf('', '')), { target })
    expect([touched, read('app/main.tf')]).toEqual([['M app/main.tf'], expect.stringContaining(call('v2.0.0'))])
    expect(after.assess(target).stacks).toMatchObject([{ verdict: 'done' }])
  })

  it('holds back the wave after a stop until that is applied', async () => {
    const scanned = await scanCaller(WITH_STOP, { has: ['a'] })
    const plan = planFor(scanned.assess(target))
    const { after } = await patchScanned(scanned, { target, plan })
    const early = await patchScanned(after, { target, plan, wave: 2 })
    expect([early.patches, early.skipped[0].reason]).toEqual([[], expect.stringContaining('an apply of `v2.0.0`')])
    const applied = await patchScanned(await rescan(scanned, call('v2.0.0'), 'b'), { target, plan, wave: 2 })
    expect(applied.read('app/main.tf')).toContain('ref=v3.0.0')
    expect((await patchScanned(applied.after, { target, plan, wave: 1 })).patches).toEqual([])
  })

  it('leaves out a stack whose default would change, until the input is set', async () => {
    const scanned = await scanCaller(tagsOf(variable('a', 'default = 1'), variable('a', 'default = 2')))
    const { patches, skipped, plan } = await patchScanned(scanned, { target })
    expect([patches, skipped[0].reason]).toEqual([[], expect.stringContaining('the default of `a` changes')])
    expect((await patchScanned(await rescan(scanned, call('v1.0.0', 'a = 1')), { target, plan })).changed).toEqual([
      'app',
    ])
  })

  it('gives a commit for a commit, and updates the comment beside it', async () => {
    const scanned = await scanStacks({ app: caller() }, { modules: { svc: tagsOf('', '') } })
    const byCommit = (tag) =>
      call(git(join(scanned.root, 'modules/svc.git'), ['rev-parse', `${tag}^{commit}`]).trim()).replace(
        '"\n',
        `" # ${tag}\n`,
      )
    const { read } = await patchScanned(await rescan(scanned, byCommit('v1.0.0')), { target })
    expect(read('app/main.tf')).toContain(byCommit('v2.0.0'))
  })
})
