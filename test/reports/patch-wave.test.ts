import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { UserError } from '@/lib/common/errors'
import { describePatch } from '@/lib/reports/patch/describe-patch'
import { patchWave } from '@/lib/reports/patch/patch-wave'
import { writeSample } from '@/lib/sample/write-sample'
import { folderTree } from '@/lib/sources/folder-tree'
import { snapshotOfFolder } from '@/lib/sources/git/local-clone'
import { GitRepository } from '@/lib/sources/git/repository'
import { planFor } from '@/lib/upgrades/assess'
import { scanConfig, type Scanned } from '../support/fleet'
import { git, makeRepo } from '../support/git'
import { fleetOf, scanStacks, VALIDATION } from '../support/readiness'
import { temporaryDirectory, writeFiles } from '../support/temporary'
import { patchFleet, patchScanned, pinsOf } from './patching'

const READ_PAIR = { network: { version: '1.5.7', code: VALIDATION }, app: { version: '1.5.6', reads: ['network'] } }

function refsOf(scanned: Scanned): Record<string, (string | null)[]> {
  const { stackFacts } = scanned.assess('1.9.8').view
  return Object.fromEntries(stackFacts.map(({ name, code }) => [name, code?.uses.map(({ link }) => link.ref) ?? []]))
}

describe('a wave’s patch', () => {
  it('changes exactly the stacks of the sample’s largest wave, with one patch for each repo', async () => {
    const before = await scanConfig(writeSample(temporaryDirectory()))
    const { view } = before.assess('1.9.8')
    const { patches, plan, changed, skipped, pins, after } = await patchScanned(before, { wave: 2 })

    const steps = plan.waves[1]!.steps.map((step) => ({ ...step, facts: view.byId.get(step.stack)! }))
    const withCode = steps.filter(({ facts }) => facts.code)
    const [expectedPins, expectedRefs] = [pinsOf(before), refsOf(before)]
    for (const { facts, to, actions } of withCode) {
      expectedPins[facts.name] = to
      for (const action of actions) if (action.kind === 'module') expectedRefs[facts.name] = [action.to]
    }
    expect(withCode.length).toBeGreaterThan(30)
    expect(expectedRefs).not.toEqual(refsOf(before))
    expect(patches.map(({ repo }) => repo)).toEqual(['core', 'platform', 'services'])
    expect(pins).toEqual(expectedPins)
    expect(refsOf(after)).toEqual(expectedRefs)
    expect(changed).toEqual(withCode.map(({ facts }) => facts.name))
    expect(skipped.filter(({ holdsStack }) => holdsStack).map(({ stack }) => stack)).toEqual(
      steps.filter(({ facts }) => !facts.code).map(({ facts }) => facts.name),
    )
    for (const repo of ['core', 'platform']) {
      const files = git(join(before.root, repo), ['ls-files', '--modified', '--others']).split('\n')
      const folders = withCode.flatMap(({ facts: { stack } }) => (stack.code?.repo === repo ? stack.code.path : []))
      expect(new Set(files.map((file) => file.replace(/\/[^/]+$/, '')))).toEqual(new Set(folders))
    }
  }, 60_000)

  it('follows a saved plan wave by wave, and has nothing left for a wave that is merged', async () => {
    const first = await patchFleet(fleetOf(READ_PAIR))
    expect(first.pins).toEqual({ app: '1.9.8', network: '1.5.7' })

    const again = await patchScanned(first.after, { plan: first.plan })
    expect([again.patches, again.skipped]).toEqual([[], []])
    expect(describePatch(again)).toBe('There is nothing that a patch can change.\n')

    const second = await patchScanned(first.after, { plan: first.plan, wave: 2 })
    expect([second.pins, second.warnings]).toEqual([{ app: '1.9.8', network: '1.9.8' }, []])
  })

  it('never takes back a stack that has gone further than the saved step', async () => {
    const before = await scanStacks({ app: '1.5.7' })
    const plan = planFor(before.assess('1.9.8'))
    writeFiles(before.root, { 'live/app/.terraform-version': '1.10.5\n' })
    const { patches } = await patchScanned(await scanConfig(join(before.root, 'tfleet.yaml')), { plan })
    expect(patches).toEqual([])
  })

  it('takes back a pin that skipped its stop on 0.13', async () => {
    const { pins } = await patchFleet(fleetOf({ app: { pin: '1.9.8', writtenBy: '0.12.31', hasResource: true } }))
    expect(pins).toEqual({ app: '0.13.7' })
  })

  it('warns of unfinished earlier waves, and of partners that must move first', async () => {
    const config = 'partners: [{ name: Acme, version: 1.5.6, reads: "s3://states/network.tfstate" }]'
    const { warnings } = await patchFleet(fleetOf(READ_PAIR, { config }), { wave: 2 })
    expect(warnings).toEqual([
      'Wave 1 is not finished. Merging this patch before then can break stacks.',
      '`Acme` must confirm that it runs 1.5.7 before this wave starts.',
    ])
  })

  it('lists work by hand, and stacks without code', async () => {
    const patched = await patchFleet(
      fleetOf({
        app: { version: '0.14.11', code: 'locals {\n  a = list("x")\n}\n' },
        old: { version: '1.5.7', code: null },
      }),
    )
    expect(patched.pins.app).toBe('1.9.8')
    expect(patched.skipped).toMatchObject([
      { stack: 'app', edit: expect.stringContaining('list('), holdsStack: false },
      { stack: 'old', reason: 'No scanned repo has its code.', holdsStack: true },
    ])
    expect(describePatch(patched)).toMatch(/changes 1 stack in 1 repo[^]*Left out[^]*- old: [^]*Still to do[^]*- app: /)
  })

  it('names paths from the top of the git repo', async () => {
    const { root, assess } = await scanStacks({ 'my äpp': '1.5.7' })
    const repo = makeRepo({ 'live/my äpp/.terraform-version': '1.5.7\n' })
    const assessment = assess('1.9.8')
    const trees = new Map([['live', { tree: folderTree(join(root, 'live')), prefix: 'live' }]])
    const { patches } = patchWave({ view: assessment.view, plan: planFor(assessment), wave: 1, trees })
    git(repo.directory, ['apply', '--index'], patches[0]!.diff)
    expect(repo.git('show', ':live/my äpp/.terraform-version')).toBe('1.9.8')
  })

  it('gives the same patch from a git revision as from a folder', async () => {
    const before = await scanStacks({ app: { version: '1.5.7', files: { '.terraform-version': '\uFEFF1.5.7\r\n' } } })
    const assessment = before.assess('1.9.8')
    const fromFolder = await patchScanned(before)
    const repository = new GitRepository(await snapshotOfFolder(join(before.root, 'live')))
    const trees = new Map([['live', { tree: repository.tree(repository.find(null)!.tree), prefix: '' }]])
    const { patches } = patchWave({ view: assessment.view, plan: planFor(assessment), wave: 1, trees })
    expect(patches).toHaveLength(1)
    expect(patches).toEqual(fromFolder.patches)
  })

  it('refuses a wave that the plan does not have', async () => {
    await expect(patchFleet(fleetOf({ app: '1.5.7' }), { wave: 2 })).rejects.toThrow(
      new UserError('There is no wave 2: the plan for 1.9.8 has 1 wave.'),
    )
  })
})
