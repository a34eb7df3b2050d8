import { join } from 'node:path'
import { describe, expect, it } from 'vitest'
import { releaseFrom } from '@/lib/terraform/version'
import { scanConfig, scanFleet, writeFleet } from '../support/fleet'
import { makeRepo, type TestRepo } from '../support/git'
import { fleetOf, requires } from '../support/readiness'
import { adviceOf, call, release, scanCaller, scanUnit, subjectOf } from './support'

const [OLD, NEW] = [release('< 1.4'), release('>= 1.3')]

/** Builds the repo with real git commands, and gives the advice for a stack on each ref that `build` returns. */
async function adviceOn(build: (repo: TestRepo) => (string | null)[], subdir = '') {
  const root = join(writeFleet({}), '..')
  const refs = build(makeRepo({}, join(root, 'svc.git')))
  const stacks = refs.map((ref, index) => [`s${index}`, { version: '1.3.9', code: call(ref, '', { subdir }) }])
  const config = `modules: { offline: true, mirrors: { "https://git.example.com/modules/": "${root}/" } }`
  const assessment = (await scanConfig(writeFleet(fleetOf(Object.fromEntries(stacks), { config })))).assess('1.9.8')
  return refs.map((_, index) => Object.values(adviceOf(assessment, `s${index}`)))
}

describe('the nearest and the latest tag', () => {
  it('follow version order, whatever the spelling, the kind of tag or its branch', async () => {
    const advice = await adviceOn((repo) => {
      repo.release('1.9.0', OLD)
      repo.commit(NEW)
      repo.tag('v1.11.0', { annotated: true })
      repo.git('checkout', '--quiet', '--detach', '1.9.0')
      repo.release('1.10.0', { ...NEW, 'README.md': 'off the default branch' })
      return ['1.9.0', '1.10.0', 'v1.11.0']
    })
    expect(advice).toEqual([
      ['1.10.0', 'v1.11.0'],
      ['1.10.0', 'v1.11.0'],
      ['v1.11.0', 'v1.11.0'],
    ])
  })

  it('are pre-releases only when no release will do', async () => {
    const tags = { 'v1.0.0': OLD, 'v2.0.0-rc.1': NEW }
    const adviceWith = async (more) => adviceOf((await scanCaller({ ...tags, ...more })).assess('1.9.8'))
    expect(await adviceWith({})).toEqual({ nearest: 'v2.0.0-rc.1', latest: 'v1.0.0' })
    expect(await adviceWith({ 'v2.0.0': NEW, 'v3.0.0-beta': NEW })).toEqual({ nearest: 'v2.0.0', latest: 'v2.0.0' })
  })

  it('stay in the module’s own series, also from a branch', async () => {
    const advice = await adviceOn((repo) => {
      repo.release('vpc/v1.0.0', { 'vpc/main.tf': requires('< 1.4') })
      repo.release('dns/v1.1.0', { 'vpc/main.tf': requires('>= 1.3') })
      repo.release('vpc/v1.2.0')
      repo.release('dns/v9.0.0')
      return ['vpc/v1.0.0', 'main']
    }, 'vpc')
    expect(advice).toEqual([
      ['vpc/v1.2.0', 'vpc/v1.2.0'],
      [null, 'vpc/v1.2.0'],
    ])
  })

  it('start from a commit’s tag, and have no start on an untagged commit or a branch', async () => {
    const advice = await adviceOn((repo) => {
      const tagged = repo.release('v1.0.0', OLD)
      const untagged = repo.commit({ 'README.md': '' })
      repo.release('v2.0.0', NEW)
      return [tagged, tagged.slice(0, 8), untagged, 'main', null, 'v7.0.0']
    })
    expect(advice.map(([nearest]) => nearest)).toEqual(['v2.0.0', 'v2.0.0', null, null, null, null])
    expect(advice.slice(0, 5).map(([, latest]) => latest)).toEqual(Array(5).fill('v2.0.0'))
  })

  it('take a floating tag for the release that it points to, and never offer one', async () => {
    const advice = await adviceOn((repo) => {
      repo.release('v1.0.0', NEW)
      repo.release('v1.5.0', OLD)
      for (const name of ['v1', 'stable']) repo.tag(name)
      repo.release('v2.0.0', NEW)
      repo.tag('v2')
      return ['v1', 'stable', 'v1.5.0', 'v2']
    })
    expect(advice.map(([nearest]) => nearest)).toEqual(['v2.0.0', 'v2.0.0', 'v2.0.0', 'v2'])
  })

  it('pass over a tag whose constraint may be in a file that does not parse', async () => {
    const tags = { 'v1.0.0': OLD, 'v1.1.0': { 'versions.tf': 'terraform {\n  = "< 1.4"\n}' }, 'v1.2.0': NEW }
    expect(adviceOf((await scanCaller(tags)).assess('1.9.8')).nearest).toBe('v1.2.0')
  })

  it('heed the constraints of the modules that a tag calls', async () => {
    const tags = {
      'v1.0.0': OLD,
      'v2.0.0': { ...release('>= 1.3', 'module "kid" { source = "./kid" }'), 'kid/main.tf': requires('< 1.4') },
      'v3.0.0': release('>= 1.3', call('v1.0.0', '', { repo: 'base' })),
      'v4.0.0': release('>= 1.3', call('v2.0.0', '', { repo: 'base' })),
    }
    const scanned = await scanCaller(tags, {}, { modules: { base: { 'v1.0.0': OLD, 'v2.0.0': NEW } } })
    expect(adviceOf(scanned.assess('1.9.8')).nearest).toBe('v4.0.0')
  })

  it('do not count a file that the unit’s own replaces', async () => {
    const tags = { 'v1.0.0': release('< 1.4', requires('< 1.5')), 'v2.0.0': release('< 1.4'), 'v3.0.0': NEW }
    const nearestWith = async (files) => adviceOf((await scanUnit(tags, { files })).assess('1.9.8')).nearest
    expect(await nearestWith({})).toBe('v3.0.0')
    expect(await nearestWith({ 'versions.tf': requires('>= 1.0') })).toBe('v2.0.0')
  })
})

it('lists the tags that admit both today’s version and the target', async () => {
  const tags = { 'v1.0.0': OLD, 'v2.0.0': NEW, 'v2.1.0': release('>= 1.2'), 'v3.0.0': release('>= 1.5') }
  const { view, code, use } = subjectOf((await scanCaller(tags)).assess('1.9.8'))
  const bridges = view.modules.admittingAll(code, use, ['1.3.9', '1.9.8'].map(releaseFrom))
  expect(bridges.map(({ name }) => name)).toEqual(['v2.0.0', 'v2.1.0'])
})

it('catalogues a configured repo that no stack uses', async () => {
  const { fleet } = await scanFleet({
    modules: { svc: { 'v1.0.0': { 'vpc/main.tf': '' }, 'v2.0.0': { 'dns/main.tf': '', 'examples/a/main.tf': '' } } },
    config: 'modules: { repos: [./modules/svc.git] }',
  })
  const folders = fleet.moduleRepos.flatMap(({ tags }) => tags.map(({ outlines }) => Object.keys(outlines)))
  expect(folders).toEqual([['vpc'], ['dns', 'vpc']])
})
